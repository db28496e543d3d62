#include "protocol/messages/alter_partition_reassignments.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/reassignment.hpp"

namespace mini_broker {
namespace {

using protocol::AlterPartitionReassignmentsRequest;
using protocol::AlterPartitionReassignmentsResponse;

Refusal alter_reassignment(Broker& broker, Partition* partition,
                           const std::optional<std::vector<int>>& replicas, bool may_resize) {
  if (partition == nullptr)
    return {ErrorCode::unknown_topic_or_partition, "there is no such partition"};
  if (!replicas) return cancel_reassignment(broker, *partition);
  const int factor = partition->replication_factor();
  if (!may_resize && std::ssize(*replicas) != factor && !broker.topics.check_replicas(*replicas)) {
    return {
        ErrorCode::invalid_replication_factor,
        fmt::format("the replication factor would change from {} to {}", factor, replicas->size())};
  }
  return start_reassignment(broker, *partition, *replicas);
}

AlterPartitionReassignmentsResponse alter_partition_reassignments(
    Broker& broker, const Call& call, const AlterPartitionReassignmentsRequest& request) {
  if (!may(call, AclOperation::alter, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  AlterPartitionReassignmentsResponse reply{.allow_replication_factor_change =
                                                request.allow_replication_factor_change};
  for (const auto& topic : request.topics) {
    auto& answers =
        reply.responses.emplace_back(AlterPartitionReassignmentsResponse::Topic{topic.name})
            .partitions;
    for (const auto& wanted : topic.partitions) {
      const Refusal refusal = alter_reassignment(
          broker, broker.topics.find(TopicPartition{topic.name, wanted.partition_index}),
          wanted.replicas, request.allow_replication_factor_change);
      answers.push_back({wanted.partition_index, refusal.code, refusal.message()});
    }
  }
  return reply;
}

}  // namespace

Api alter_partition_reassignments_api() {
  return api_of<AlterPartitionReassignmentsRequest, alter_partition_reassignments>();
}

}  // namespace mini_broker
