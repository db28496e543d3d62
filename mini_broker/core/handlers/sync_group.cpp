#include "protocol/messages/sync_group.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

class SyncGroupCall final : public SyncCall {
 public:
  using Exchange::Exchange;

  std::optional<Moment> moment_before() override {
    if (!has_permission(*this, AclOperation::read, on_group(request.group_id))) return std::nullopt;
    const FoundClassic found = find_classic_group(*this, request.group_id);
    if (lacks_protocol() || found.classic == nullptr || !found.classic->would_assign(request))
      return std::nullopt;
    return member_moment(*this, PointKind::about_to_assign, request.group_id, request.member_id);
  }

  void handle() override {
    if (lacks_protocol()) return reply(ErrorCode::inconsistent_group_protocol);
    if (!may(*this, AclOperation::read, on_group(request.group_id)))
      return reply(ErrorCode::group_authorization_failed);
    const FoundClassic found = find_classic_group(*this, request.group_id);
    if (found.classic != nullptr) return found.classic->sync(*this);
    if (found.consumer != nullptr) return found.consumer->sync(*this);
    // A coordinator that is loading has lost the rebalance, so the member must join again.
    reply(found.error == ErrorCode::coordinator_load_in_progress ? ErrorCode::rebalance_in_progress
                                                                 : found.error);
  }

 private:
  [[nodiscard]] bool lacks_protocol() const {
    return version() >= 5 && !(request.protocol_type && request.protocol_name);
  }
};

}  // namespace

Api sync_group_api() { return api_of<SyncGroupCall>(); }

}  // namespace mini_broker
