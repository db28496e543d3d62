// ConsumerGroupDescribe v0-1. v1 adds each member's protocol.
#include "protocol/messages/consumer_group_describe.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::ConsumerGroupDescribeRequest;
using protocol::ConsumerGroupDescribeResponse;

bool may_describe_assignments(const Call& call, const ConsumerGroupDescribeResponse::Group& group) {
  for (const auto& member : group.members) {
    for (const auto* assignment : {&member.assignment, &member.target_assignment}) {
      for (const auto& topic : assignment->topic_partitions) {
        if (!may(call, AclOperation::describe, on_topic(topic.topic_name))) return false;
      }
    }
  }
  return true;
}

ConsumerGroupDescribeResponse::Group consumer_description(const Call& call, const std::string& id) {
  ErrorCode error = call.injected_group_error(id);
  if (error == ErrorCode::none) error = authorize(call, AclOperation::describe, on_group(id));
  if (error == ErrorCode::none) error = check_group_request(call, id);
  if (error != ErrorCode::none) return {.error_code = error, .group_id = id};
  if (const auto* consumer = ConsumerProtocol::of(call.broker.groups.find(id))) {
    auto group = consumer->describe();
    if (may_describe_assignments(call, group)) return group;
    return {.error_code = ErrorCode::topic_authorization_failed,
            .error_message = "the group is assigned a topic that you may not describe",
            .group_id = id};
  }
  return {.error_code = ErrorCode::group_id_not_found,
          .error_message = "there is no consumer group with this id",
          .group_id = id};
}

ConsumerGroupDescribeResponse consumer_group_describe(Broker& /*broker*/, const Call& call,
                                                      const ConsumerGroupDescribeRequest& request) {
  ConsumerGroupDescribeResponse reply;
  Mentions mentions;
  for (const std::string& id : request.group_ids) {
    mentions.count(id);
    auto& answer = reply.groups.emplace_back(consumer_description(call, id));
    if (request.include_authorized_operations && answer.error_code == ErrorCode::none) {
      answer.authorized_operations = authorized_operations(call, on_group(id));
    }
  }
  return reply;
}

}  // namespace

Api consumer_group_describe_api() {
  return api_of<ConsumerGroupDescribeRequest, consumer_group_describe>().failing_by_group();
}

}  // namespace mini_broker
