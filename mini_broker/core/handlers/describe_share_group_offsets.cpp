// DescribeShareGroupOffsets v0-1. v1 adds the lag.
#include "protocol/messages/describe_share_group_offsets.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeShareGroupOffsetsRequest;
using ShareOffsets = protocol::DescribeShareGroupOffsetsResponse;

ShareOffsets::Partition share_offset(Broker& broker, const Group* group, const TopicPartition& id) {
  ShareOffsets::Partition answer{.partition_index = id.partition, .start_offset = -1};
  const ShareProtocol* share = ShareProtocol::of(group);
  const SharePartition* shared = share == nullptr ? nullptr : share->find(id);
  if (shared == nullptr) return answer;
  answer.leader_epoch = shared->leader_epoch();
  const CommittedOffset* start = group->offsets.find(id);
  if (start == nullptr || start->offset < 0) return answer;
  answer.start_offset = start->offset;
  answer.lag = broker.topics.require(id).high_watermark - start->offset - shared->count_finished();
  return answer;
}

std::vector<ShareOffsets::Topic> all_share_offsets(const Call& call, Group* group) {
  std::vector<ShareOffsets::Topic> topics;
  ShareProtocol* share = ShareProtocol::of(group);
  if (share == nullptr) return topics;
  for (const auto& [id, shared] : share->partitions()) {
    if (!has_permission(call, AclOperation::describe, on_topic(id.topic))) continue;
    if (topics.empty() || topics.back().topic_name != id.topic)
      topics.push_back({id.topic, protocol::Uuid{shared.topic_id()}});
    topics.back().partitions.push_back(share_offset(call.broker, group, id));
  }
  return topics;
}

ShareOffsets::Topic named_share_offsets(const Call& call, const std::string& group_id,
                                        const DescribeShareGroupOffsetsRequest::Topic& wanted,
                                        Mentions& mentions) {
  Broker& broker = call.broker;
  const std::string& name = wanted.topic_name;
  const bool allowed = may(call, AclOperation::describe, on_topic(name));
  const Group* group = allowed ? broker.groups.find(group_id) : nullptr;
  ShareOffsets::Topic answer{name};
  if (const TopicState* topic = broker.topics.find(name); allowed && topic != nullptr)
    answer.topic_id = topic->id;
  for (const int number : wanted.partitions) {
    mentions.count(group_id, name, number);
    auto& entry = answer.partitions.emplace_back(share_offset(broker, group, {name, number}));
    if (allowed) continue;
    entry.error_code = ErrorCode::topic_authorization_failed;
    entry.error_message = "the topic is forbidden";
  }
  return answer;
}

ShareOffsets describe_share_group_offsets(Broker& broker, const Call& call,
                                          const DescribeShareGroupOffsetsRequest& request) {
  ShareOffsets reply;
  Mentions mentions;
  for (const auto& [id, topics] : request.groups) {
    mentions.count(id);
    auto& answer = reply.groups.emplace_back(ShareOffsets::Group{id});
    ErrorCode& error = answer.error_code = call.injected_group_error(id);
    if (error == ErrorCode::none) error = admit_to_share_group(call, AclOperation::describe, id);
    // Any node answers for topics that are named.
    if (error == ErrorCode::none && !topics) {
      error = broker.groups.check_coordinator(id, call.origin.node);
      if (error != ErrorCode::none) answer.error_message = "this node cannot serve the group";
    }
    if (error != ErrorCode::none) continue;
    if (!topics) {
      answer.topics = all_share_offsets(call, broker.groups.find(id));
      continue;
    }
    for (const auto& topic : *topics)
      answer.topics.push_back(named_share_offsets(call, id, topic, mentions));
  }
  return reply;
}

}  // namespace

Api describe_share_group_offsets_api() {
  return api_of<DescribeShareGroupOffsetsRequest, describe_share_group_offsets>()
      .failing_by_group();
}

}  // namespace mini_broker
