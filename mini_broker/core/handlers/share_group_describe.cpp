#include "protocol/messages/share_group_describe.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::ShareGroupDescribeRequest;
using protocol::ShareGroupDescribeResponse;

ShareGroupDescribeResponse::Group share_description(const Call& call, const std::string& id) {
  ErrorCode error = call.injected_group_error(id);
  if (error == ErrorCode::none) error = admit_to_share_group(call, AclOperation::describe, id);
  if (error == ErrorCode::none) error = check_group_request(call, id);
  if (error == ErrorCode::not_coordinator) return {error, "another node coordinates the group", id};
  if (error != ErrorCode::none) return {.error_code = error, .group_id = id};
  const ShareProtocol* share = ShareProtocol::of(call.broker.groups.find(id));
  if (share == nullptr)
    return {ErrorCode::group_id_not_found, "there is no share group with this id", id};
  auto description = share->describe();
  for (const auto& member : description.members) {
    for (const auto& topic : member.assignment.topic_partitions) {
      if (!may(call, AclOperation::describe, on_topic(topic.topic_name)))
        return {ErrorCode::topic_authorization_failed, "the group reads a forbidden topic", id};
    }
  }
  return description;
}

ShareGroupDescribeResponse share_group_describe(Broker& /*broker*/, const Call& call,
                                                const ShareGroupDescribeRequest& request) {
  ShareGroupDescribeResponse reply;
  Mentions mentions;
  for (const std::string& id : request.group_ids) {
    mentions.count(id);
    auto& answer = reply.groups.emplace_back(share_description(call, id));
    if (request.include_authorized_operations && answer.error_code == ErrorCode::none)
      answer.authorized_operations = authorized_operations(call, on_group(id));
  }
  return reply;
}

}  // namespace

Api share_group_describe_api() {
  return api_of<ShareGroupDescribeRequest, share_group_describe>().failing_by_group();
}

}  // namespace mini_broker
