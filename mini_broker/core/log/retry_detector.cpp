#include "mini_broker/core/log/retry_detector.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "protocol/record_batch.hpp"

namespace mini_broker {
namespace {

std::size_t fingerprint(const protocol::Record& record, bool broker_set_the_time) {
  const std::hash<std::optional<std::string>> hash;
  return hash(fmt::format("{} {} {}", broker_set_the_time ? 0 : record.timestamp, hash(record.key),
                          hash(record.value)));
}

}  // namespace

void RetryDetector::suspect(const std::string& client, const protocol::Bytes& batch,
                            Original original) {
  // Clients with random names would otherwise pile up in a long-running cluster.
  constexpr std::size_t clients_kept = 256;
  if (suspects_.size() == clients_kept && !suspects_.contains(client)) {
    suspects_.erase(std::ranges::min_element(
        suspects_, {}, [](const auto& entry) { return entry.second.latest_event; }));
  }
  Suspects& suspects = suspects_[client];
  suspects.latest_event = original.event;
  suspects.batches_to_watch = 1000;
  const bool broker_time = protocol::read_batch_header(batch).log_append_time;
  for (const auto& record : protocol::read_records(batch)) {
    suspects.by_record.emplace(fingerprint(record, broker_time), original);
  }
}

std::optional<RetryDetector::Repeat> RetryDetector::find_repeat(const std::string& client,
                                                                const protocol::Bytes& batch,
                                                                const IsOther& is_other) {
  const auto found = suspects_.find(client);
  if (found == suspects_.end()) return std::nullopt;
  auto& events = found->second.by_record;
  const bool broker_time = protocol::read_batch_header(batch).log_append_time;
  std::optional<Repeat> repeat;
  for (const auto& record : protocol::read_records(batch)) {
    const auto original = events.find(fingerprint(record, broker_time));
    if (original == events.end() || is_other(original->second.connection)) continue;
    if (!repeat) repeat = Repeat{.first = record.offset, .original_event = original->second.event};
    repeat->last = record.offset;
    events.erase(original);
  }
  if (events.empty() || --found->second.batches_to_watch == 0) suspects_.erase(found);
  return repeat;
}

}  // namespace mini_broker
