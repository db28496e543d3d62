#include "protocol/messages/delete_share_group_offsets.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {
namespace {

using protocol::DeleteShareGroupOffsetsRequest;
using protocol::DeleteShareGroupOffsetsResponse;

DeleteShareGroupOffsetsResponse delete_share_group_offsets(
    Broker& broker, const Call& call, const DeleteShareGroupOffsetsRequest& request) {
  ErrorCode error = admit_to_share_group(call, AclOperation::remove, request.group_id);
  if (error == ErrorCode::none) error = check_group_request(call, request.group_id);
  Group* group = broker.groups.find(request.group_id);
  ShareProtocol* share = ShareProtocol::of(group);
  if (error == ErrorCode::none && share == nullptr) error = ErrorCode::group_id_not_found;
  if (error == ErrorCode::none && !group->members().empty()) error = ErrorCode::non_empty_group;
  if (error != ErrorCode::none)
    return {.error_code = error, .error_message = std::string(name_of(error))};

  DeleteShareGroupOffsetsResponse reply;
  std::set<std::string> going;
  for (const auto& [name] : request.topics) {
    const auto first = share->partitions().lower_bound({name, 0});
    if (!may(call, AclOperation::read, on_topic(name))) {
      reply.responses.push_back(
          {name, {}, ErrorCode::topic_authorization_failed, "the topic is forbidden"});
    } else if (first == share->partitions().end() || first->first.topic != name) {
      reply.responses.push_back(
          {name, {}, ErrorCode::unknown_topic_or_partition, "the group has no offsets there"});
    } else {
      reply.responses.push_back({name, protocol::Uuid{first->second.topic_id()}});
      going.insert(name);
    }
  }
  group->offsets.remove_if(
      [&](const TopicPartition& id, const CommittedOffset&) { return going.contains(id.topic); },
      call.event({}, Reason::deleted_by_client));
  std::erase_if(share->partitions(),
                [&](const auto& entry) { return going.contains(entry.first.topic); });
  return reply;
}

}  // namespace

Api delete_share_group_offsets_api() {
  return api_of<DeleteShareGroupOffsetsRequest, delete_share_group_offsets>();
}

}  // namespace mini_broker
