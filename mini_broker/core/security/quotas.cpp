#include "mini_broker/core/security/quotas.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <mini_broker/actions.hpp>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

constexpr std::size_t max_quota_name_bytes = 1024;

struct QuotaKind {
  std::string_view name;
  bool of_address;
  // Set if it takes only whole numbers.
  std::optional<double> most;
};

constexpr QuotaKind quota_kinds[] = {{producer_byte_rate, false, 0x1p63},
                                     {consumer_byte_rate, false, 0x1p63},
                                     {"request_percentage", false, std::nullopt},
                                     {"controller_mutation_rate", false, std::nullopt},
                                     {"connection_creation_rate", true, INT32_MAX}};

Refusal invalid_quota(std::string reason) {
  return {ErrorCode::invalid_request, std::move(reason)};
}

// Kafka would look any other name up.
bool is_quota_address(const std::string& name) {
  in6_addr address{};
  return name.empty() || name == "localhost" || inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

Refusal check_quota_value(const QuotaEntity& entity, const std::string& name, double value) {
  const auto* kind = std::ranges::find(quota_kinds, name, &QuotaKind::name);
  if (kind == std::end(quota_kinds) || kind->of_address != entity.ip.has_value()) {
    std::vector<std::string_view> names;
    for (const QuotaKind& other : quota_kinds) {
      if (other.of_address == entity.ip.has_value()) names.push_back(other.name);
    }
    return invalid_quota(
        fmt::format("there is no quota \"{:.100}\"; the choices are {}", name, list_of(names)));
  }
  if (std::isnan(value) || value <= 0) return invalid_quota(name + " must be above 0");
  if (kind->most && (value > *kind->most || std::fmod(value, 1) > 1e-6))
    return invalid_quota(fmt::format("{} must be a whole number up to {:.0f}", name, *kind->most));
  return {};
}

}  // namespace

Millis ByteMeter::add(double bytes, double limit, Millis now, Windows windows) {
  if (samples_.empty() || now - samples_.back().start >= windows.length)
    samples_.push_back({now, now});
  samples_.back().bytes += bytes;
  samples_.back().last = now;
  while (std::ssize(samples_) > windows.count + 1 ||
         (now - samples_.front().last) / windows.length >= windows.count) {
    samples_.pop_front();
  }
  double total = 0;
  for (const Sample& sample : samples_) total += sample.bytes;
  // A young meter is taken to have been idle for the windows that it lacks.
  const Millis age = now - samples_.front().start;
  const std::int64_t lacking = std::max<std::int64_t>(windows.count - 1 - age / windows.length, 0);
  const double span_ms =
      std::max(static_cast<double>(age.count()) +
                   static_cast<double>(lacking) * static_cast<double>(windows.length.count()),
               1.0);
  return Millis{std::llround(std::clamp<double>(total / limit * 1000 - span_ms, 0, INT32_MAX))};
}

Refusal Quotas::check(const QuotaEntity& entity, const Changes& changes) const {
  if (entity == QuotaEntity{}) return invalid_quota("the quota is for no one");
  if (entity.ip && (entity.user || entity.client_id))
    return invalid_quota("the quota of an address cannot name a user or a client id");
  if (entity.ip && !is_quota_address(*entity.ip))
    return invalid_quota(fmt::format("\"{:.100}\" is no IP address", *entity.ip));
  for (const auto* name : {&entity.user, &entity.client_id, &entity.ip}) {
    if (*name && (*name)->size() > max_quota_name_bytes) {
      return invalid_quota(
          fmt::format("a name in a quota may have at most {} bytes", max_quota_name_bytes));
    }
  }
  for (const auto& [name, value] : changes) {
    if (!value) continue;
    if (Refusal refusal = check_quota_value(entity, name, *value)) return refusal;
    if (quotas_.size() >= max_quota_entities && !quotas_.contains(entity)) {
      return {ErrorCode::policy_violation,
              fmt::format("a cluster holds quotas for at most {} entities", max_quota_entities)};
    }
  }
  return {};
}

void Quotas::alter(const QuotaEntity& entity, const Changes& changes) {
  Values& values = quotas_[entity];
  for (const auto& [name, value] : changes) {
    if (value) {
      values[name] = *value;
    } else {
      values.erase(name);
    }
  }
  if (values.empty()) quotas_.erase(entity);
  if (broker_.storage != nullptr) broker_.storage->quota_changed(entity);
}

// The most specific quota counts, and a user's default goes before a client id alone.
std::optional<Quotas::Limit> Quotas::limit_of(const Call& call, std::string_view rate) const {
  using Name = std::optional<std::string>;
  const std::string user = call.origin.principal.substr(call.origin.principal.find(':') + 1);
  const std::string& client = call.header.client_id;
  for (const Name& of_user : {Name(user), Name(""), Name()}) {
    for (const Name& of_client : {Name(client), Name(""), Name()}) {
      if (of_client && client.empty()) continue;
      const auto values = quotas_.find({of_user, of_client});
      if (values == quotas_.end()) continue;
      if (const auto value = values->second.find(rate); value != values->second.end())
        return Limit{value->second,
                     {call.origin.node, rate, of_user ? user : "", of_client ? client : ""}};
    }
  }
  return std::nullopt;
}

ByteMeter::Windows Quotas::windows() const {
  return {broker_.config.number("quota.window.num"),
          std::chrono::seconds{broker_.config.number("quota.window.size.seconds")}};
}

std::int64_t Quotas::fetch_limit(const Call& call) const {
  constexpr double unlimited = std::numeric_limits<std::int32_t>::max();
  const auto limit = limit_of(call, consumer_byte_rate);
  if (!limit) return static_cast<std::int64_t>(unlimited);
  const auto [count, length] = windows();
  const double seconds =
      static_cast<double>(count - 1) * static_cast<double>(length.count()) / 1000;
  return static_cast<std::int64_t>(std::min(limit->bytes_per_second * seconds, unlimited));
}

void Quotas::charge(Call& call, std::string_view rate, std::size_t bytes) {
  auto limit = limit_of(call, rate);
  if (!limit) return;
  const Millis now{broker_.clock.now_ms()};
  const ByteMeter::Windows span = windows();
  if (meters_.size() > 2 * meters_after_sweep_) {
    std::erase_if(meters_, [&](const auto& meter) {
      return (now - meter.second.last_used()) / span.length >= span.count;
    });
    meters_after_sweep_ = meters_.size();
  }
  ByteMeter& meter = meters_[std::move(limit->meter)];
  call.quota_throttle = meter.add(static_cast<double>(bytes), limit->bytes_per_second, now, span);
  if (call.quota_throttle > Millis{} && rate == consumer_byte_rate)
    meter.take_back(static_cast<double>(bytes));
}

void Quotas::mute(const Call& call, std::function<void()> resume) {
  const ConnectionId id = call.origin.connection;
  muted_[id] = {call.origin.client,
                broker_.clock.after(call.quota_throttle, [this, id, resume = std::move(resume)] {
                  muted_.erase(id);
                  resume();
                })};
}

Blockers Quotas::blockers() const {
  Blockers found;
  for (const auto& [id, muted] : muted_) {
    const auto left = muted.end.remaining();
    if (!left || !broker_.connections.is_open(id)) continue;
    found.push_back({fmt::format("{} has passed its quota, and is not heard until advance({}ms)",
                                 muted.client, left->count()),
                     advance(*left)});
  }
  return found;
}

}  // namespace mini_broker
