#include "tests/unit/consumer_groups/peer.hpp"

namespace mini_broker {

Peer::Peer(Script& script, std::string client, std::vector<std::string> topics)
    : script(&script),
      client(std::move(client)),
      id("id-of-" + this->client),
      topics(std::move(topics)) {}

GroupHeartbeat Peer::request() const {
  GroupHeartbeat request{.group_id = "g",
                         .member_id = id,
                         .member_epoch = epoch,
                         .instance_id = instance_id,
                         .rebalance_timeout_ms = epoch == 0 ? 60'000 : -1,
                         .subscribed_topic_names = topics,
                         .subscribed_topic_regex = pattern,
                         .server_assignor = assignor};
  auto& reported = request.topic_partitions.emplace();
  for (const auto& [topic, numbers] : owned) {
    reported.push_back({script->broker.topics.require(topic).id, numbers});
  }
  return request;
}

ErrorCode Peer::hear(const GroupHeartbeatReply& reply) {
  if (reply.error_code == ErrorCode::unknown_member_id ||
      reply.error_code == ErrorCode::fenced_member_epoch) {
    start_over();
  }
  if (reply.error_code != ErrorCode::none) return reply.error_code;
  epoch = reply.member_epoch;
  if (!reply.assignment) return ErrorCode::none;
  owned.clear();
  for (const auto& topic : reply.assignment->topic_partitions) {
    owned[script->broker.topics.find(topic.topic_id)->name] = topic.partitions;
  }
  return ErrorCode::none;
}

ErrorCode Peer::leave(int with_epoch) {
  start_over();
  GroupHeartbeat leaving = request();
  leaving.member_epoch = with_epoch;
  return script->call(from(), leaving).error_code;
}

void Peer::start_over() {
  epoch = 0;
  owned.clear();
}

ErrorCode Peer::commit(const TopicPartition& partition, std::int64_t offset, int with_epoch,
                       int version) const {
  const protocol::OffsetCommitRequest request{
      .group_id = "g",
      .generation_id_or_member_epoch = with_epoch,
      .member_id = id,
      .topics = {{.name = partition.topic, .partitions = {{partition.partition, offset}}}}};
  return script->send(from(), request, version).error();
}

void converge(const std::vector<Peer*>& peers) {
  for (int round = 0; round < 6; ++round) {
    for (Peer* peer : peers) peer->beat();
  }
}

ConsumerGroup::ConsumerGroup(ClusterOptions options) : script(std::move(options)) {
  script.create_topic("orders", 4);
  script.transcript();
}

ConsumerGroup::~ConsumerGroup() {
  for (const Failure& failure : script.broker.failures()) ADD_FAILURE() << failure.message;
  for (const Failure& failure : script.broker.rules.unfired()) ADD_FAILURE() << failure.message;
}

protocol::ConsumerGroupDescribeResponse::Group ConsumerGroup::describe_group() {
  return script
      .call(script.coordinator("admin", "g"),
            protocol::ConsumerGroupDescribeRequest{.group_ids = {"g"}})
      .groups.at(0);
}

}  // namespace mini_broker
