#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <ostream>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "protocol/consumer_protocol.hpp"
#include "protocol/messages.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {

namespace protocol {
inline void PrintTo(ErrorCode error, std::ostream* out) { *out << name_of(error); }
}  // namespace protocol

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const TopicPartition orders0{"orders", 0};

inline auto IsRefused(const std::string& reason) {
  return testing::ThrowsMessage<UsageError>(HasSubstr(reason));
}

// One node, with the topic "orders" of two partitions.
class GroupScript : public testing::Test, public Script {
 protected:
  explicit GroupScript(ClusterOptions options = {}) : Script(std::move(options)) {
    create_topic("orders", 2);
  }

  Group& group() { return broker.groups.require("g"); }

  // c1 owns orders/0 and c2 owns orders/1, in generation 1.
  void settle_two() {
    ids = stable_group("g", {{"c1", {{"orders", {0}}}}, {"c2", {{"orders", {1}}}}});
    transcript();
  }

  Joined rejoin(const std::string& client, const std::string& assignor = "range",
                const Partitions& owned = {}) {
    auto request = join_request("g", {"orders"}, assignor, owned);
    request.member_id = ids[client];
    Joined joined = join(coordinator(client, "g"), request);
    ids[client] = joined.id;
    return joined;
  }

  Reply<protocol::HeartbeatRequest> heartbeat(const std::string& client, int generation) {
    return send(coordinator(client, "g"), protocol::HeartbeatRequest{"g", generation, ids[client]});
  }

  Reply<protocol::OffsetCommitRequest> commit_as(const std::string& client, int generation,
                                                 std::int64_t offset) {
    return send(
        coordinator(client, "g"),
        protocol::OffsetCommitRequest{.group_id = "g",
                                      .generation_id_or_member_epoch = generation,
                                      .member_id = ids[client],
                                      .topics = {{.name = "orders", .partitions = {{0, offset}}}}},
        9);
  }

  std::int64_t committed_offset() {
    const CommittedOffset* committed = group().offsets.find(orders0);
    return committed == nullptr ? -1 : committed->offset;
  }

  static Partitions partitions_in(const Reply<protocol::SyncGroupRequest>& reply) {
    return protocol::read_assignment(reply.get().assignment).value().partitions;
  }

  std::map<std::string, std::string> ids;
};

// Three nodes, with "orders" on all of them and node 1 leading.
class ReplicaScript : public testing::Test, public Script {
 protected:
  explicit ReplicaScript(int brokers = 3) : Script({.brokers = brokers}) {
    create_topic("orders", 1, 3);
  }

  Partition& partition() { return broker.topics.require(orders0); }

  Reply<protocol::FetchRequest> fetch_in_epoch(int node, std::int64_t offset, int epoch,
                                               int last_epoch = -1) {
    auto request = fetch_request(orders0, offset);
    request.topics[0].partitions[0].current_leader_epoch = epoch;
    request.topics[0].partitions[0].last_fetched_epoch = last_epoch;
    request.topics[0].topic_id = broker.topics.require("orders").id;
    request.max_wait_ms = 0;
    return send({"reader", node}, request);
  }

  protocol::ListOffsetsResponse::Partition list_offset(std::int64_t timestamp, int node = 1) {
    return call({"reader", node},
                protocol::ListOffsetsRequest{.replica_id = -1,
                                             .topics = {{"orders", {{0, -1, timestamp}}}}})
        .topics.at(0)
        .partitions.at(0);
  }
};

}  // namespace mini_broker
