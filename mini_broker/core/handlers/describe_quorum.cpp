#include "protocol/messages/describe_quorum.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeQuorumRequest;
using protocol::DescribeQuorumResponse;

// There is no metadata log, so each running node has all of its one entry.
DescribeQuorumResponse::Partition quorum_of(const Broker& broker) {
  DescribeQuorumResponse::Partition quorum{
      .leader_id = broker.nodes.running().front(), .leader_epoch = 1, .high_watermark = 1};
  for (const int node : broker.nodes.all()) {
    const bool running = broker.nodes.is_running(node);
    const std::int64_t heard_at = running ? broker.clock.now_ms() : -1;
    quorum.current_voters.push_back({node, {}, running ? 1 : -1, heard_at, heard_at});
  }
  return quorum;
}

DescribeQuorumResponse describe_quorum(Broker& broker, const Call& call,
                                       const DescribeQuorumRequest& request) {
  if (!may(call, AclOperation::describe, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  const auto& topics = request.topics;
  DescribeQuorumResponse reply;
  if (topics.size() == 1 && topics[0].topic_name == "__cluster_metadata" &&
      topics[0].partitions.size() == 1 && topics[0].partitions[0].partition_index == 0 &&
      !broker.nodes.running().empty()) {
    reply.topics.push_back({topics[0].topic_name, {quorum_of(broker)}});
    for (const auto& voter : reply.topics[0].partitions[0].current_voters)
      reply.nodes.push_back({voter.replica_id});
    return reply;
  }
  for (const auto& topic : topics) {
    auto& answer = reply.topics.emplace_back(DescribeQuorumResponse::Topic{topic.topic_name});
    for (const auto& partition : topic.partitions) {
      answer.partitions.push_back({partition.partition_index, ErrorCode::unknown_topic_or_partition,
                                   "ask for __cluster_metadata/0 alone"});
    }
  }
  return reply;
}

}  // namespace

Api describe_quorum_api() { return api_of<DescribeQuorumRequest, describe_quorum>(); }

}  // namespace mini_broker
