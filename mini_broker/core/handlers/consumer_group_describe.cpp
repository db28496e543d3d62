// ConsumerGroupDescribe v0-1. v1 adds each member's protocol.
#include "protocol/messages/consumer_group_describe.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::ConsumerGroupDescribeRequest;
using protocol::ConsumerGroupDescribeResponse;

ConsumerGroupDescribeResponse::Group consumer_description(const Call& call, const std::string& id) {
  if (const ErrorCode error = check_group_request(call, id); error != ErrorCode::none) {
    return {.error_code = error, .group_id = id};
  }
  if (const auto* consumer = ConsumerProtocol::of(call.broker.groups.find(id))) {
    return consumer->describe();
  }
  return {.error_code = ErrorCode::group_id_not_found,
          .error_message = "there is no consumer group with this id",
          .group_id = id};
}

ConsumerGroupDescribeResponse consumer_group_describe(Broker& /*broker*/, const Call& call,
                                                      const ConsumerGroupDescribeRequest& request) {
  ConsumerGroupDescribeResponse reply;
  for (const std::string& id : request.group_ids) {
    reply.groups.push_back(consumer_description(call, id));
  }
  return reply;
}

}  // namespace

Api consumer_group_describe_api() {
  return api_of<ConsumerGroupDescribeRequest, consumer_group_describe>();
}

}  // namespace mini_broker
