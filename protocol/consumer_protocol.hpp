#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/bytes.hpp"

namespace mini_broker::protocol {

// What members of a classic group of type "consumer" put in JoinGroup and SyncGroup.

using TopicPartitions = std::map<std::string, std::vector<int32_t>>;

inline constexpr int16_t newest_consumer_protocol_version = 3;

struct Subscription {
  int16_t version = 0;
  std::vector<std::string> topics;
  std::optional<Bytes> user_data;
  TopicPartitions owned;            // From version 1.
  int32_t generation = -1;          // From version 2.
  std::optional<std::string> rack;  // From version 3.

  bool operator==(const Subscription&) const = default;
};

struct MemberAssignment {
  int16_t version = 0;
  TopicPartitions partitions;
  std::optional<Bytes> user_data;

  bool operator==(const MemberAssignment&) const = default;
};

// Nothing if the bytes are malformed or empty. Versions only add fields at the end, so a newer one
// is read, and reported, as the newest known.
std::optional<Subscription> read_subscription(const Bytes& bytes);
std::optional<MemberAssignment> read_assignment(const Bytes& bytes);
// Only the fields of version 0, whatever version the bytes claim, as Kafka's coordinator reads
// them. kafka-go, @platformatic/kafka and faust claim versions whose fields they do not write.
std::optional<Subscription> read_basic_subscription(const Bytes& bytes);

Bytes write_subscription(const Subscription& subscription);
Bytes write_assignment(const MemberAssignment& assignment);

}  // namespace mini_broker::protocol
