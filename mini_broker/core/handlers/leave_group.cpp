#include "protocol/messages/leave_group.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::LeaveGroupRequest;
using protocol::LeaveGroupResponse;

LeaveGroupResponse leave_group(Broker& broker, const Call& call, const LeaveGroupRequest& request) {
  if (!may(call, AclOperation::read, on_group(request.group_id)))
    return {.error_code = ErrorCode::group_authorization_failed};
  const ErrorCode error = check_group_request(call, request.group_id);
  if (error != ErrorCode::none) return {.error_code = error};
  Group* group = broker.groups.find(request.group_id);
  const auto leave = [&](const Identity& identity) {
    return group == nullptr ? ErrorCode::unknown_member_id : group->protocol->leave(identity);
  };
  if (call.version() < 3) return {.error_code = leave({request.member_id})};
  LeaveGroupResponse reply;
  for (const auto& member : request.members) {
    reply.members.push_back({member.member_id, member.group_instance_id,
                             leave({member.member_id, member.group_instance_id})});
  }
  return reply;
}

}  // namespace

Api leave_group_api() { return api_of<LeaveGroupRequest, leave_group>(); }

}  // namespace mini_broker
