#include "protocol/messages/delete_groups.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DeleteGroupsRequest;
using protocol::DeleteGroupsResponse;

ErrorCode delete_group(Broker& broker, const Call& call, const std::string& id) {
  ErrorCode error = call.injected_group_error(id);
  if (error == ErrorCode::none) error = authorize(call, AclOperation::remove, on_group(id));
  if (error == ErrorCode::none) error = broker.groups.check_coordinator(id, call.origin.node);
  if (error != ErrorCode::none) return error;
  Group* group = broker.groups.find(id);
  if (group == nullptr) return ErrorCode::group_id_not_found;
  if (group->state() != GroupState::empty) return ErrorCode::non_empty_group;
  group->offsets.remove_if([](const auto&...) { return true; },
                           call.event({}, Reason::group_deleted));
  broker.groups.erase(id);
  return ErrorCode::none;
}

DeleteGroupsResponse delete_groups(Broker& broker, const Call& call,
                                   const DeleteGroupsRequest& request) {
  DeleteGroupsResponse reply;
  std::set<std::string_view> answered;
  for (const std::string& id : request.groups_names) {
    if (answered.insert(id).second) reply.results.push_back({id, delete_group(broker, call, id)});
  }
  return reply;
}

}  // namespace

Api delete_groups_api() { return api_of<DeleteGroupsRequest, delete_groups>().failing_by_group(); }

}  // namespace mini_broker
