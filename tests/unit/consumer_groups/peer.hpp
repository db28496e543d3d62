#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/script/script.hpp"

namespace mini_broker {

using GroupHeartbeat = protocol::ConsumerGroupHeartbeatRequest;
using GroupHeartbeatReply = protocol::ConsumerGroupHeartbeatResponse;

// A KIP-848 client of group "g" in a script. It does what each reply says at once, and reports what
// it owns in every heartbeat.
struct Peer {
  Peer(Script& script, std::string client, std::vector<std::string> topics = {"orders"});

  // A join while the epoch is 0.
  [[nodiscard]] GroupHeartbeat request() const;
  [[nodiscard]] Reply<GroupHeartbeat> send() const { return script->send(from(), request()); }
  ErrorCode hear(const GroupHeartbeatReply& reply);
  ErrorCode beat() { return hear(send().get()); }
  ErrorCode leave(int with_epoch = -1);
  // Forgets its partitions, so that the next heartbeat is a join.
  void start_over();
  [[nodiscard]] ErrorCode commit(const TopicPartition& partition, std::int64_t offset,
                                 int with_epoch, int version = 9) const;
  [[nodiscard]] From from() const { return script->coordinator(client, "g"); }

  Script* script;
  std::string client;
  std::string id;
  std::vector<std::string> topics;
  std::optional<std::string> pattern;
  std::optional<std::string> instance_id;
  std::optional<std::string> assignor;
  int epoch = 0;
  Partitions owned;
};

// Heartbeats in turn, often enough for any rebalance that nothing holds.
void converge(const std::vector<Peer*>& peers);

inline Partitions orders(std::vector<int> numbers) { return {{"orders", std::move(numbers)}}; }

// Topic "orders" has four partitions, and nobody has joined yet.
class ConsumerGroup : public testing::Test {
 public:
  explicit ConsumerGroup(ClusterOptions options = {.brokers = 2});
  ~ConsumerGroup() override;

  [[nodiscard]] protocol::ConsumerGroupDescribeResponse::Group describe_group();

  Script script;
  Peer a{script, "a"};
  Peer b{script, "b"};
};

}  // namespace mini_broker
