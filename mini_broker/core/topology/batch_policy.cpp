#include "mini_broker/core/topology/batch_policy.hpp"

#include <algorithm>
#include <limits>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

std::vector<int> untimely_records(const Broker& broker, const TopicPolicy& policy,
                                  const protocol::Bytes& batch,
                                  const protocol::BatchHeader& header) {
  if (policy.log_append_time && !header.log_append_time) return {};
  // Producers follow real time, which the cluster clock may lead or trail. Either one will do.
  const std::int64_t real =
      std::chrono::duration_cast<Millis>(broker.started_at + broker.pacing.now()).count();
  const std::int64_t earlier = std::min(real, broker.clock.now_ms());
  const std::int64_t later = std::max(real, broker.clock.now_ms());
  const auto too_late = [&](std::int64_t time) {
    return time > later && time - later > policy.timestamp_after_max_ms;
  };
  const bool limits_age =
      policy.timestamp_before_max_ms != std::numeric_limits<std::int64_t>::max();
  if (!limits_age && !too_late(header.max_timestamp) && !header.log_append_time) return {};

  constexpr std::int64_t no_timestamp = -1;
  std::vector<int> places;
  for (const protocol::Record& record : protocol::read_records(batch)) {
    const bool too_early =
        limits_age && record.timestamp < earlier - policy.timestamp_before_max_ms;
    // Kafka refuses a client's claim to the time of the append only where it checks no other.
    const bool unchecked = policy.log_append_time || record.timestamp == no_timestamp;
    if (unchecked ? header.log_append_time : too_early || too_late(record.timestamp))
      places.push_back(static_cast<int>(record.offset));
  }
  return places;
}

void apply_codec(const TopicPolicy& policy, protocol::Bytes& batch, protocol::BatchHeader& header) {
  if (!policy.compression || *policy.compression == header.compression) return;
  header.compression = *policy.compression;
  batch = protocol::build_batch(header, protocol::read_records(batch));
}

}  // namespace mini_broker
