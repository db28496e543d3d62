#include "protocol/messages/describe_groups.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeGroupsRequest;
using protocol::DescribeGroupsResponse;

DescribeGroupsResponse::Group classic_description(Broker& broker, const Call& call,
                                                  const std::string& id) {
  DescribeGroupsResponse::Group answer{.error_code = call.injected_group_error(id), .group_id = id};
  if (answer.error_code == ErrorCode::none)
    answer.error_code = authorize(call, AclOperation::describe, on_group(id));
  if (answer.error_code == ErrorCode::none)
    answer.error_code = broker.groups.check_coordinator(id, call.origin.node);
  if (answer.error_code != ErrorCode::none) return answer;
  Group* group = broker.groups.find(id);
  const ClassicProtocol* classic = ClassicProtocol::of(group);
  if (classic == nullptr) {
    answer.group_state = "Dead";
    if (call.version() >= 6) {
      answer.error_code = ErrorCode::group_id_not_found;
      answer.error_message = fmt::format("there is no classic group {}", id);
    }
    return answer;
  }
  const bool stable = group->state() == GroupState::stable;
  answer.group_state = name_of(group->state());
  answer.protocol_type = classic->protocol_type();
  if (stable) answer.protocol_data = classic->assignor();
  for (const auto& [member_id, member] : group->members()) {
    answer.members.push_back({member_id, member.instance_id, member.client_id, "/" + member.host,
                              stable ? classic->metadata_of(member) : protocol::Bytes{},
                              classic->assignment_of(member)});
  }
  return answer;
}

DescribeGroupsResponse describe_groups(Broker& broker, const Call& call,
                                       const DescribeGroupsRequest& request) {
  DescribeGroupsResponse reply;
  Mentions mentions;
  for (const std::string& id : request.groups) {
    mentions.count(id);
    auto& answer = reply.groups.emplace_back(classic_description(broker, call, id));
    if (request.include_authorized_operations && answer.error_code == ErrorCode::none)
      answer.authorized_operations = authorized_operations(call, on_group(id));
  }
  return reply;
}

}  // namespace

Api describe_groups_api() {
  return api_of<DescribeGroupsRequest, describe_groups>().failing_by_group();
}

}  // namespace mini_broker
