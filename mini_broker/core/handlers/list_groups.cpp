#include "protocol/messages/list_groups.hpp"

#include <strings.h>

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/assigning_protocol.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::ListGroupsRequest;
using protocol::ListGroupsResponse;

bool passes_filter(const std::vector<std::string>& filter, const std::string& word) {
  return filter.empty() || std::ranges::any_of(filter, [&](const std::string& wanted) {
           return strcasecmp(wanted.c_str(), word.c_str()) == 0;
         });
}

ListGroupsResponse list_groups(Broker& broker, const Call& call, const ListGroupsRequest& request) {
  limit_count(request.states_filter.size() + request.types_filter.size(), 100, "filters");
  const bool sees_all = has_permission(call, AclOperation::describe, on_cluster());
  ListGroupsResponse reply;
  for (auto& [id, group] : broker.groups.all()) {
    if (!group.exists || group.coordinator != call.origin.node) continue;
    if (!group.loading.expired()) return {.error_code = ErrorCode::coordinator_load_in_progress};
    if (!sees_all && !has_permission(call, AclOperation::describe, on_group(id))) continue;
    const auto* assigning = dynamic_cast<const AssigningProtocol*>(group.protocol.get());
    const GroupState state = assigning == nullptr ? group.state() : assigning->shown_state();
    ListGroupsResponse::Group entry{id, group.protocol->protocol_type(),
                                    std::string(name_of(state)),
                                    std::string(group.protocol->type())};
    if (passes_filter(request.states_filter, entry.group_state) &&
        passes_filter(request.types_filter, entry.group_type)) {
      reply.groups.push_back(std::move(entry));
    }
  }
  return reply;
}

}  // namespace

Api list_groups_api() { return api_of<ListGroupsRequest, list_groups>(); }

}  // namespace mini_broker
