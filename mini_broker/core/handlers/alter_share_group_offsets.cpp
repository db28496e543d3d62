#include "protocol/messages/alter_share_group_offsets.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {
namespace {

using protocol::AlterShareGroupOffsetsRequest;
using protocol::AlterShareGroupOffsetsResponse;

Refusal check_share_alteration(const Call& call, const std::string& id) {
  ErrorCode error = admit_to_share_group(call, AclOperation::read, id);
  if (error == ErrorCode::none) error = check_group_request(call, id);
  if (error != ErrorCode::none) return {error, std::string(name_of(error))};
  const Group* group = call.broker.groups.find(id);
  if (Refusal refusal = ShareProtocol::check_kind(group)) return refusal;
  if (group == nullptr || group->members().empty()) return {};
  return {ErrorCode::non_empty_group, "the group has members"};
}

AlterShareGroupOffsetsResponse alter_share_group_offsets(
    Broker& broker, const Call& call, const AlterShareGroupOffsetsRequest& request) {
  if (const Refusal refusal = check_share_alteration(call, request.group_id))
    return {.error_code = refusal.code, .error_message = refusal.message()};
  Group& group = broker.groups.prepare(request.group_id);
  ShareProtocol::take_over(group);
  group.offsets.begin_request();
  AlterShareGroupOffsetsResponse reply;
  for (const auto& [name, partitions] : request.topics) {
    auto& answer = reply.responses.emplace_back(AlterShareGroupOffsetsResponse::Topic{name});
    if (const TopicState* topic = broker.topics.find(name)) answer.topic_id = topic->id;
    const ErrorCode denied = authorize(call, AclOperation::read, on_topic(name));
    for (const auto& [number, start] : partitions) {
      const Located found = broker.topics.locate(name, {}, false, number);
      const ErrorCode error = denied != ErrorCode::none ? denied : found.error;
      if (error != ErrorCode::none) {
        answer.partitions.push_back({number, error, std::string(name_of(error))});
        continue;
      }
      answer.partitions.push_back({number});
      // A start of -1 leaves it to share.auto.offset.reset.
      group.offsets.store(found.partition->id,
                          {.offset = start, .committed_at_ms = broker.clock.now_ms()},
                          found.partition->about(call.event()));
    }
  }
  return reply;
}

}  // namespace

Api alter_share_group_offsets_api() {
  return api_of<AlterShareGroupOffsetsRequest, alter_share_group_offsets>();
}

}  // namespace mini_broker
