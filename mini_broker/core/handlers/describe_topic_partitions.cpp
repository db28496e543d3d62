#include "protocol/messages/describe_topic_partitions.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeTopicPartitionsRequest;
using protocol::DescribeTopicPartitionsResponse;

// Kafka's max.request.partition.size.limit.
constexpr int most_described_partitions = 2000;

DescribeTopicPartitionsResponse::Partition described_partition(int index, PartitionView view) {
  return {.partition_index = index,
          .leader_id = view.leader,
          .leader_epoch = view.leader_epoch,
          .replica_nodes = std::move(view.replicas),
          .isr_nodes = std::move(view.in_sync),
          .eligible_leader_replicas = std::vector<int>{},
          .last_known_elr = std::vector<int>{},
          .offline_replicas = std::move(view.offline)};
}

DescribeTopicPartitionsResponse describe_topic_partitions(
    Broker& broker, const Call& call, const DescribeTopicPartitionsRequest& request) {
  const bool all = request.topics.empty();
  std::set<std::string> names;
  for (const auto& topic : request.topics) names.insert(topic.name);
  if (all) {
    for (const std::string& name : broker.metadata.topic_names(call.origin.client))
      names.insert(name);
  }
  const protocol::PartitionCursor from = request.cursor.value_or(protocol::PartitionCursor{});
  if (from.partition_index < 0 || (request.cursor && !all && !names.contains(from.topic_name))) {
    return error_response(request, ErrorCode::invalid_request);
  }
  names.erase(names.begin(), names.lower_bound(from.topic_name));

  DescribeTopicPartitionsResponse reply;
  // Forbidden names are answered whatever the limit.
  std::erase_if(names, [&](const std::string& name) {
    if (all) return !has_permission(call, AclOperation::describe, on_topic(name));
    if (may(call, AclOperation::describe, on_topic(name))) return false;
    reply.topics.push_back({.error_code = ErrorCode::topic_authorization_failed, .name = name});
    return true;
  });
  int room = std::clamp(request.response_partition_limit, 1, most_described_partitions);
  for (const std::string& name : names) {
    if (room == 0) {
      reply.next_cursor = {name, 0};
      break;
    }
    if (const ErrorCode denied = call.injected_topic_error(name); denied != ErrorCode::none) {
      reply.topics.push_back({.error_code = denied, .name = name});
      continue;
    }
    auto view = broker.metadata.topic(call.origin.client, name);
    if (!view && all) continue;
    auto& answer = reply.topics.emplace_back(DescribeTopicPartitionsResponse::Topic{
        .name = name, .topic_authorized_operations = authorized_operations(call, on_topic(name))});
    if (!view) {
      answer.error_code = broker.topics.check_known(name).code;
      continue;
    }
    answer.topic_id = view->id;
    answer.is_internal = name == offsets_topic_name;
    int index = name == from.topic_name ? from.partition_index : 0;
    for (; index < std::ssize(view->partitions) && room > 0; ++index, --room) {
      answer.partitions.push_back(
          described_partition(index, std::move(view->partitions[static_cast<std::size_t>(index)])));
    }
    if (index < std::ssize(view->partitions)) {
      reply.next_cursor = {name, index};
      break;
    }
  }
  return reply;
}

}  // namespace

Api describe_topic_partitions_api() {
  return api_of<DescribeTopicPartitionsRequest, describe_topic_partitions>().failing_by_topic();
}

}  // namespace mini_broker
