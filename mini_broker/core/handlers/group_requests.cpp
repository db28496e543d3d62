#include "mini_broker/core/handlers/group_requests.hpp"

#include <algorithm>
#include <string_view>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

ClientLibrary library_of(const Call& call) {
  const Connection* connection = call.broker.connections.find(call.origin.connection);
  return connection == nullptr ? ClientLibrary::other : connection->library;
}

}  // namespace

bool is_blank(const std::optional<std::string>& text) {
  return text && std::ranges::all_of(*text, [](unsigned char letter) { return letter <= ' '; });
}

ErrorCode check_group_request(const Call& call, const std::string& group_id) {
  if (group_id.empty()) return ErrorCode::invalid_group_id;
  return call.broker.groups.check_coordinator(group_id, call.origin.node);
}

FoundClassic find_classic_group(const Call& call, const std::string& group_id) {
  if (const ErrorCode error = check_group_request(call, group_id); error != ErrorCode::none) {
    return {.error = error};
  }
  Group* group = call.broker.groups.find(group_id);
  ClassicProtocol* classic = ClassicProtocol::of(group);
  if (classic == nullptr) {
    return {.error = ErrorCode::unknown_member_id, .consumer = ConsumerProtocol::of(group)};
  }
  return {group, classic};
}

Moment member_moment(Call& call, PointKind point, const std::string& group_id,
                     const std::string& member_id) {
  Moment moment = call.moment(point);
  moment.groups = {group_id};
  if (const Group* group = call.broker.groups.find(group_id)) {
    group->describe_member(member_id, moment);
  } else if (point == PointKind::member_joining) {
    moment.member = moment.client;
    moment.member_ordinal = 1;
  }
  return moment;
}

bool is_librdkafka(const Call& call) { return library_of(call) == ClientLibrary::librdkafka; }

// Only what tests/clients/ proves. Some other clients do nothing until a heartbeat is answered.
bool tolerates_parked_heartbeats(const Call& call) {
  return call.broker.options.parks_heartbeats &&
         (is_librdkafka(call) || library_of(call) == ClientLibrary::java);
}

std::optional<Micros> time_to_wake(const Call& call) {
  // A little over the heartbeat interval of its preset.
  constexpr Micros interval{1'020};
  Broker& broker = call.broker;
  if (!is_librdkafka(call) || !broker.options.parks_heartbeats ||
      broker.options.clock == ClockMode::virtual_time) {
    return std::nullopt;
  }
  const auto last = broker.connections.find(call.origin.connection)->last_heartbeat_at;
  if (!last || *last + interval <= broker.pacing.now() ||
      broker.connections.has_waiting(call.origin.connection)) {
    return std::nullopt;
  }
  return *last + interval;
}

}  // namespace mini_broker
