#include "protocol/messages/offset_delete.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetDeleteRequest;
using protocol::OffsetDeleteResponse;

OffsetDeleteResponse offset_delete(Broker& broker, const Call& call,
                                   const OffsetDeleteRequest& request) {
  if (!may(call, AclOperation::remove, on_group(request.group_id)))
    return {.error_code = ErrorCode::group_authorization_failed};
  if (const ErrorCode error = check_group_request(call, request.group_id);
      error != ErrorCode::none) {
    return {.error_code = error};
  }
  Group* group = broker.groups.find(request.group_id);
  if (group == nullptr || group->protocol->shares_partitions())
    return {.error_code = ErrorCode::group_id_not_found};
  if (group->state() != GroupState::empty && group->protocol->protocol_type() != "consumer") {
    return {.error_code = ErrorCode::non_empty_group};
  }
  const auto check = [&](const TopicPartition& id) {
    if (const ErrorCode error = call.injected_error(id); error != ErrorCode::none) return error;
    if (!may(call, AclOperation::read, on_topic(id.topic)))
      return ErrorCode::topic_authorization_failed;
    if (broker.topics.find(id) == nullptr) return ErrorCode::unknown_topic_or_partition;
    return group->protocol->is_subscribed_to(id.topic) ? ErrorCode::group_subscribed_to_topic
                                                       : ErrorCode::none;
  };
  OffsetDeleteResponse reply;
  std::set<TopicPartition> going;
  for (const auto& topic : request.topics) {
    auto& answers = reply.topics.emplace_back(OffsetDeleteResponse::Topic{topic.name}).partitions;
    for (const auto& wanted : topic.partitions) {
      const TopicPartition id{topic.name, wanted.partition_index};
      answers.push_back({id.partition, check(id)});
      if (answers.back().error_code == ErrorCode::none) going.insert(id);
    }
  }
  group->offsets.remove_if(
      [&](const TopicPartition& id, const CommittedOffset&) { return going.contains(id); },
      call.event({}, Reason::deleted_by_client));
  return reply;
}

}  // namespace

Api offset_delete_api() { return api_of<OffsetDeleteRequest, offset_delete>().failing_by_topic(); }

}  // namespace mini_broker
