#include "protocol/messages/create_partitions.hpp"

#include <map>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::CreatePartitionsRequest;
using protocol::CreatePartitionsResponse;

Refusal plan_growth(Broker& broker, const CreatePartitionsRequest::Topic& wanted,
                    Placement& placement) {
  const TopicState* topic = broker.topics.find(wanted.name);
  if (topic == nullptr) return {ErrorCode::unknown_topic_or_partition};
  const auto present = static_cast<int>(topic->partitions.size());
  if (wanted.count <= present) {
    return {ErrorCode::invalid_partitions,
            fmt::format("{} has {} partitions already, and {} is not more", topic->name, present,
                        wanted.count)};
  }
  const int added = wanted.count - present;
  const int replicas = topic->partitions.front()->replication_factor();
  if (!wanted.assignments) {
    if (Refusal refusal = broker.topics.check_shape(added, replicas)) return refusal;
    placement = broker.topics.place(present, added, replicas);
    return {};
  }
  if (std::ssize(*wanted.assignments) != added) {
    return {ErrorCode::invalid_replica_assignment,
            fmt::format("{} partitions are added, but {} are assigned", added,
                        wanted.assignments->size())};
  }
  for (const auto& assignment : *wanted.assignments) {
    if (Refusal refusal = broker.topics.check_replicas(assignment.broker_ids)) return refusal;
    if (std::ssize(assignment.broker_ids) != replicas) {
      return {ErrorCode::invalid_replica_assignment,
              fmt::format("each partition of {} needs {} replicas", topic->name, replicas)};
    }
    if (std::ranges::none_of(assignment.broker_ids,
                             [&](int node) { return broker.nodes.is_running(node); })) {
      return {ErrorCode::invalid_replica_assignment, "none of a partition's nodes is running"};
    }
    placement.push_back(assignment.broker_ids);
  }
  return broker.topics.check_room(placement.size(), static_cast<std::size_t>(replicas));
}

CreatePartitionsResponse create_partitions(Broker& broker, const Call& call,
                                           const CreatePartitionsRequest& request) {
  std::map<std::string_view, int> mentions;
  for (const auto& topic : request.topics) ++mentions[topic.name];
  CreatePartitionsResponse reply;
  std::size_t planned = 0;
  for (const auto& topic : request.topics) {
    const int count = std::exchange(mentions[topic.name], 0);
    if (count == 0) continue;
    Placement placement;
    Refusal refusal{call.injected_topic_error(topic.name)};
    if (count > 1) refusal = {ErrorCode::invalid_request, "the topic is named twice"};
    if (!refusal) refusal = check_permission(call, AclOperation::alter, on_topic(topic.name));
    if (!refusal) refusal = plan_growth(broker, topic, placement);
    limit_planned_replicas(planned, placement);
    if (!refusal && !request.validate_only)
      broker.topics.grow(broker.topics.require(topic.name), placement);
    reply.results.push_back({topic.name, refusal.code, refusal.message()});
  }
  return reply;
}

}  // namespace

Api create_partitions_api() {
  return api_of<CreatePartitionsRequest, create_partitions>().failing_by_topic();
}

}  // namespace mini_broker
