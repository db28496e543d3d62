#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {

// A consumer with a connection of its own to its coordinator and another for fetching, as
// librdkafka has. It sends exactly what it is told to, on a cluster of one node.
struct ScriptedConsumer {
  Script* script = nullptr;
  std::string name;
  // Tells it from others of the same name.
  std::string instance;
  std::string group = "g";
  std::string member_id;
  int generation = -1;

  [[nodiscard]] From coordinator() const { return {name, 1, instance + " coordinator"}; }
  [[nodiscard]] From leader() const { return {name, 1, instance}; }

  std::int64_t committed(const TopicPartition& partition) const {
    const protocol::OffsetFetchRequest request{
        .group_id = group, .topics = {{{partition.topic, {}, {partition.partition}}}}};
    return script->call(coordinator(), request, 7).topics.at(0).partitions.at(0).committed_offset;
  }

  std::int64_t log_edge(const TopicPartition& partition, bool end) const {
    const protocol::ListOffsetsRequest request{
        .replica_id = -1,
        .isolation_level = 1,
        .topics = {{partition.topic, {{partition.partition, -1, end ? -1 : -2}}}}};
    return script->call(leader(), request).topics.at(0).partitions.at(0).offset;
  }

  protocol::FetchResponse::Partition fetch(const TopicPartition& partition, std::int64_t offset,
                                           int max_bytes = 1 << 20) const {
    protocol::FetchRequest request = Script::fetch_request(partition, offset);
    request.max_wait_ms = 0;
    request.max_bytes = max_bytes;
    request.isolation_level = 1;
    return script->call(leader(), request, 12).responses.at(0).partitions.at(0);
  }

  ErrorCode commit(const TopicPartition& partition, std::int64_t offset) const {
    const protocol::OffsetCommitRequest request{
        .group_id = group,
        .generation_id_or_member_epoch = generation,
        .member_id = member_id,
        .topics = {{.name = partition.topic, .partitions = {{partition.partition, offset}}}}};
    return script->send(coordinator(), request, 9).error();
  }

  void close() const {
    if (!member_id.empty()) {
      script->send(coordinator(),
                   protocol::LeaveGroupRequest{.group_id = group, .member_id = member_id}, 2);
    }
    for (const From& from : {coordinator(), leader()}) {
      if (script->is_connected(from)) script->hang_up(from);
    }
  }
};

// Takes all the members of a group, old and new, to its next generation. `shares` is in their
// order.
inline void rejoin_all(const std::vector<ScriptedConsumer*>& members,
                       const std::vector<std::string>& topics,
                       const std::vector<Partitions>& shares) {
  Script& script = *members.front()->script;
  const std::string& group = members.front()->group;
  script.perform(expect_members(group, static_cast<int>(members.size())));
  if (const Group* known = script.broker.groups.find(group); known && !known->members().empty())
    script.perform(rebalance(group));
  std::vector<Script::Joined> joins;
  Assignment assignment;
  for (ScriptedConsumer* member : members) {
    auto request = Script::join_request(group, topics);
    request.member_id = member->member_id;
    member->member_id = joins.emplace_back(script.join(member->coordinator(), request)).id;
    assignment[member->member_id] = shares.at(joins.size() - 1);
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i]->generation = joins[i].reply.get().generation_id;
    script.sync(members[i]->coordinator(), group, joins[i], assignment);
  }
}

}  // namespace mini_broker
