#include "protocol/messages/list_partition_reassignments.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::ListPartitionReassignmentsRequest;
using protocol::ListPartitionReassignmentsResponse;

ListPartitionReassignmentsResponse list_partition_reassignments(
    Broker& broker, const Call& call, const ListPartitionReassignmentsRequest& request) {
  if (!may(call, AclOperation::describe, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  ListPartitionReassignmentsResponse reply;
  const auto list = [&](const Partition& partition) {
    if (!partition.reassignment) return;
    if (reply.topics.empty() || reply.topics.back().name != partition.id.topic) {
      reply.topics.push_back({partition.id.topic});
    }
    reply.topics.back().partitions.push_back({partition.id.partition, partition.replica_nodes(),
                                              partition.reassignment->adding,
                                              partition.reassignment->removing});
  };
  if (!request.topics) {
    broker.topics.each_partition(list);
    return reply;
  }
  Mentions mentions;
  for (const auto& topic : *request.topics) {
    for (const int index : topic.partition_indexes) {
      mentions.count({}, topic.name, index);
      if (const Partition* partition = broker.topics.find(TopicPartition{topic.name, index}))
        list(*partition);
    }
  }
  return reply;
}

}  // namespace

Api list_partition_reassignments_api() {
  return api_of<ListPartitionReassignmentsRequest, list_partition_reassignments>();
}

}  // namespace mini_broker
