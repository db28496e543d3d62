#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include <mini_broker/blocker.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/wire/call.hpp"

namespace mini_broker {

constexpr std::string_view producer_byte_rate = "producer_byte_rate";
constexpr std::string_view consumer_byte_rate = "consumer_byte_rate";
constexpr std::size_t max_quota_entities = 50'000;

// Whom a quota is for. An empty name is the default of its type.
struct QuotaEntity {
  std::optional<std::string> user;
  std::optional<std::string> client_id;
  std::optional<std::string> ip;

  friend auto operator<=>(const QuotaEntity&, const QuotaEntity&) = default;
};

// Bytes over the last few windows, counted as Kafka's Rate counts them.
class ByteMeter {
 public:
  struct Windows {
    std::int64_t count;
    Millis length;
  };

  // Returns how long a client must pause to come down to `limit` bytes a second.
  Millis add(double bytes, double limit, Millis now, Windows windows);
  void take_back(double bytes) { samples_.back().bytes -= bytes; }
  [[nodiscard]] Millis last_used() const { return samples_.back().last; }

 private:
  struct Sample {
    Millis start;
    Millis last;
    double bytes = 0;
  };

  std::deque<Sample> samples_;
};

// Client quotas. Each node measures its own traffic, on the cluster clock.
class Quotas {
 public:
  using Values = std::map<std::string, double, std::less<>>;
  // No value removes the quota.
  using Changes = std::map<std::string, std::optional<double>>;

  explicit Quotas(Broker& broker) : broker_(broker) {}

  [[nodiscard]] bool any() const { return !quotas_.empty(); }
  [[nodiscard]] const std::map<QuotaEntity, Values>& all() const { return quotas_; }
  [[nodiscard]] Refusal check(const QuotaEntity& entity, const Changes& changes) const;
  void alter(const QuotaEntity& entity, const Changes& changes);

  // The most that one Fetch may bring, so that it can fit its caller's quota.
  [[nodiscard]] std::int64_t fetch_limit(const Call& call) const;
  // Counts the bytes against one of the two rates, and throttles the call if they pass it. A
  // throttled Fetch is to bring nothing, so its bytes are not counted.
  void charge(Call& call, std::string_view rate, std::size_t bytes);
  // Leaves a throttled call's connection unread for its time.
  void mute(const Call& call, std::function<void()> resume);
  [[nodiscard]] Blockers blockers() const;

 private:
  // The node, the rate, and the user and client id that share it.
  using MeterKey = std::tuple<int, std::string_view, std::string, std::string>;
  struct Limit {
    double bytes_per_second;
    MeterKey meter;
  };
  struct Muted {
    std::string client;
    Timer end;
  };

  [[nodiscard]] std::optional<Limit> limit_of(const Call& call, std::string_view rate) const;
  [[nodiscard]] ByteMeter::Windows windows() const;

  Broker& broker_;
  std::map<QuotaEntity, Values> quotas_;
  std::map<MeterKey, ByteMeter> meters_;
  std::size_t meters_after_sweep_ = 0;
  std::map<ConnectionId, Muted> muted_;
};

}  // namespace mini_broker
