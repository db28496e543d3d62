#pragma once

#include <optional>
#include <string>

#include "mini_broker/core/groups/classic_protocol.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"

// What the handlers of group requests share.
namespace mini_broker {

// Whether it is there, and has nothing but spaces.
bool is_blank(const std::optional<std::string>& text);

// Kafka's answer if the id is empty or this node cannot serve the group.
ErrorCode check_group_request(const Call& call, const std::string& group_id);

// The classic group that a member's request is for, or Kafka's answer if there is none.
struct FoundClassic {
  Group* group = nullptr;
  ClassicProtocol* classic = nullptr;
  ErrorCode error = ErrorCode::none;
  // Set in place of `classic` for a consumer group, which may have classic members.
  ConsumerProtocol* consumer = nullptr;
};
FoundClassic find_classic_group(const Call& call, const std::string& group_id);

// A moment of a request by this member of the group.
Moment member_moment(Call& call, PointKind point, const std::string& group_id,
                     const std::string& member_id);

// By the name that the client gives its software in ApiVersions.
bool is_librdkafka(const Call& call);

// Whether the client is known to carry on with other requests while a heartbeat is unanswered.
bool tolerates_parked_heartbeats(const Call& call);
// librdkafka sends a heartbeat only when something wakes it, and one is due. If this reply would
// wake it too soon for that, returns when to send it.
std::optional<Micros> time_to_wake(const Call& call);

}  // namespace mini_broker
