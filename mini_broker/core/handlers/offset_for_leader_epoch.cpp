#include "protocol/messages/offset_for_leader_epoch.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetForLeaderEpochRequest;
using protocol::OffsetForLeaderEpochResponse;

OffsetForLeaderEpochResponse::Partition epoch_end(
    const Call& call, Located found, const OffsetForLeaderEpochRequest::Partition& wanted) {
  ErrorCode error =
      found.partition == nullptr ? found.error : call.injected_error(found.partition->id);
  if (error == ErrorCode::none) {
    error = found.partition->check_access(call.origin.node, wanted.current_leader_epoch);
  }
  const EpochEnd ended = error == ErrorCode::none
                             ? found.partition->log.end_of_epoch(wanted.leader_epoch)
                             : EpochEnd{};
  return {error, wanted.partition, ended.epoch, ended.end};
}

OffsetForLeaderEpochResponse offset_for_leader_epoch(Broker& broker, const Call& call,
                                                     const OffsetForLeaderEpochRequest& request) {
  const bool is_node = has_permission(call, AclOperation::cluster_action, on_cluster());
  OffsetForLeaderEpochResponse reply;
  for (const auto& topic : request.topics) {
    auto& answers =
        reply.topics.emplace_back(OffsetForLeaderEpochResponse::Topic{topic.topic}).partitions;
    for (const auto& wanted : topic.partitions) {
      const Located found = is_node ? broker.topics.locate(topic.topic, {}, false, wanted.partition)
                                    : locate_for(call, AclOperation::describe, topic.topic, {},
                                                 false, wanted.partition);
      answers.push_back(epoch_end(call, found, wanted));
    }
  }
  return reply;
}

}  // namespace

Api offset_for_leader_epoch_api() {
  return api_of<OffsetForLeaderEpochRequest, offset_for_leader_epoch>(true);
}

}  // namespace mini_broker
