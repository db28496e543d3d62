#include "protocol/messages/elect_leaders.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

using protocol::ElectLeadersRequest;
using protocol::ElectLeadersResponse;

Refusal hold_election(Broker& broker, Partition* partition, bool unclean) {
  if (partition == nullptr)
    return {ErrorCode::unknown_topic_or_partition, "there is no such partition"};
  if (!unclean) return elect_preferred(broker, *partition);
  if (partition->leader != no_leader)
    return {ErrorCode::election_not_needed, "the partition has a leader"};
  const auto node = next_leader(broker, *partition, true);
  if (!node) return {ErrorCode::eligible_leaders_not_available, "no replica is running"};
  elect(broker, *partition, *node);
  return {};
}

ElectLeadersResponse elect_leaders(Broker& broker, const Call& call,
                                   const ElectLeadersRequest& request) {
  if (!may(call, AclOperation::alter, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  if (request.election_type != 0 && request.election_type != 1) {
    return error_response(request, ErrorCode::invalid_request);
  }
  const bool unclean = request.election_type == 1;
  ElectLeadersResponse reply;
  auto& results = reply.replica_election_results;
  if (!request.topic_partitions) {
    for (auto& [name, topic] : broker.topics.all()) {
      auto& answers = results.emplace_back(ElectLeadersResponse::Topic{name}).partition_result;
      for (const auto& partition : topic.partitions) {
        const Refusal refusal = hold_election(broker, partition.get(), unclean);
        if (refusal.code == ErrorCode::election_not_needed) continue;
        answers.push_back({partition->id.partition, refusal.code, refusal.message()});
      }
    }
    return reply;
  }
  for (const auto& topic : *request.topic_partitions) {
    auto& answers = results.emplace_back(ElectLeadersResponse::Topic{topic.topic}).partition_result;
    for (const int index : topic.partitions) {
      const Refusal refusal =
          hold_election(broker, broker.topics.find(TopicPartition{topic.topic, index}), unclean);
      answers.push_back({index, refusal.code, refusal.message()});
    }
  }
  return reply;
}

}  // namespace

Api elect_leaders_api() { return api_of<ElectLeadersRequest, elect_leaders>(); }

}  // namespace mini_broker
