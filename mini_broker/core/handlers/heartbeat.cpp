#include "protocol/messages/heartbeat.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

// A client hears of a rebalance only in a heartbeat's reply. Where it is safe, the reply is parked
// until there is something to say.
class HeartbeatCall final : public Exchange<protocol::HeartbeatRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    if (!may(*this, AclOperation::read, on_group(request.group_id)))
      return reply(ErrorCode::group_authorization_failed);
    const FoundClassic found = find_classic_group(*this, request.group_id);
    const ErrorCode error = verdict(found);
    if (found.classic == nullptr ||
        (error != ErrorCode::none && error != ErrorCode::rebalance_in_progress)) {
      return reply(error);
    }
    Member& member = *found.group->find_member(request.member_id);
    found.group->heard_from(member, origin.connection);
    if (Connection* connection = broker.connections.find(origin.connection))
      connection->last_heartbeat_at = arrived_at;
    if (found.group->state() != GroupState::stable || !tolerates_parked_heartbeats(*this) ||
        closes_in_silence(member, *found.classic) ||
        broker.connections.has_waiting(origin.connection)) {
      return reply(error);
    }
    found.group->changed.add(park(arrived_at + member.session_timeout / 3, [this](Wake) {
      const auto later = time_to_wake(*this);
      if (!later) return answer();
      park(later, [this](Wake) { answer(); });
    }));
  }

 private:
  void answer() { reply(verdict(find_classic_group(*this, request.group_id))); }

  // A Java consumer waits for its last heartbeat when it closes. Its LeaveGroup ends that wait, but
  // static members and Kafka Streams send none.
  [[nodiscard]] bool closes_in_silence(const Member& member, const ClassicProtocol& classic) const {
    return !is_librdkafka(*this) && (member.instance_id || classic.assignor() == "stream");
  }

  [[nodiscard]] ErrorCode verdict(const FoundClassic& found) const {
    const Identity identity{request.member_id, request.group_instance_id, request.generation_id};
    if (found.classic != nullptr) return found.classic->check_heartbeat(identity);
    if (found.consumer != nullptr) return found.consumer->hear_classic_heartbeat(*this, identity);
    // Kafka lets members carry on while it loads.
    return found.error == ErrorCode::coordinator_load_in_progress ? ErrorCode::none : found.error;
  }
};

}  // namespace

Api heartbeat_api() { return api_of<HeartbeatCall>(); }

}  // namespace mini_broker
