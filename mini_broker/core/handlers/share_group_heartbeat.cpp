#include "protocol/messages/share_group_heartbeat.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/reconciling_exchange.hpp"
#include "mini_broker/core/handlers/share_exchange.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {
namespace {

using protocol::ShareGroupHeartbeatRequest;

// What is wrong with a heartbeat whatever the state of its group, or null.
const char* flaw_in(const ShareGroupHeartbeatRequest& request) {
  if (is_blank(request.member_id)) return "the member id is empty";
  if (is_blank(request.group_id)) return "the group id is empty";
  if (is_blank(request.rack_id)) return "the rack id is empty";
  if (request.member_epoch < leaving_epoch) return "the member epoch is below -1";
  const auto& topics = request.subscribed_topic_names;
  const bool lacks_topics = request.member_epoch == joining_epoch && (!topics || topics->empty());
  return lacks_topics ? "a join needs topic names" : nullptr;
}

class ShareHeartbeatCall final
    : public ReconcilingExchange<ShareGroupHeartbeatRequest, ShareProtocol> {
 public:
  using ReconcilingExchange::ReconcilingExchange;

  std::optional<Moment> moment_before() override {
    if (request.member_epoch != joining_epoch || check()) return std::nullopt;
    return member_moment(*this, PointKind::member_joining, request.group_id, request.member_id);
  }

  void handle() override {
    if (const Refusal refusal = check()) return refuse_with(refusal);
    ShareProtocol::take_over(broker.groups.prepare(request.group_id)).hear(*this, request);
    if (request.member_epoch == leaving_epoch)
      return reply({.member_id = request.member_id, .member_epoch = leaving_epoch});
    answer_after_rules(request.member_id);
  }

 private:
  [[nodiscard]] Refusal check() const {
    const ErrorCode barred = admit_to_share_group(*this, AclOperation::read, request.group_id);
    if (barred != ErrorCode::none) return {barred};
    if (!is_share_member_id(request.member_id)) return {ErrorCode::invalid_request};
    if (const auto& topics = request.subscribed_topic_names) {
      for (const std::string& topic : *topics) {
        if (!may(*this, AclOperation::describe, on_topic(topic)))
          return {ErrorCode::topic_authorization_failed};
      }
    }
    if (const char* flaw = flaw_in(request)) return {ErrorCode::invalid_request, flaw};
    const ErrorCode error = broker.groups.check_coordinator(request.group_id, origin.node);
    if (error != ErrorCode::none) return {error};
    const Group* group = broker.groups.find(request.group_id);
    if (const ShareProtocol* share = ShareProtocol::of(group))
      return share->check_heartbeat(request);
    if (request.member_epoch == joining_epoch) return ShareProtocol::check_kind(group);
    return {ErrorCode::group_id_not_found, "there is no share group with this id"};
  }

  void refuse_with(const Refusal& refusal) override {
    reply({.error_code = refusal.code, .error_message = refusal.message()});
  }

  void answer(Group& /*group*/, ShareProtocol& shared, Member& member) override {
    response = shared.tell(member, request);
    response.heartbeat_interval_ms = static_cast<std::int32_t>(interval(shared).count());
    shared.review([call = share()] { call->send_reply(); });
  }

  // Short while things happen, and longer as the group stays quiet.
  [[nodiscard]] Millis interval(const ShareProtocol& shared) const {
    constexpr std::string_view setting = "share.heartbeat.interval.ms";
    if (broker.config.group_is_set(request.group_id, setting))
      return Millis{broker.config.group_number(request.group_id, setting)};
    constexpr Millis longest{100};
    // librdkafka also takes the interval as the heartbeat's timeout.
    if (is_librdkafka(*this)) return longest;
    return std::clamp(std::chrono::duration_cast<Millis>(shared.quiet_for() / 4), Millis{10},
                      longest);
  }
};

}  // namespace

Api share_group_heartbeat_api() { return api_of<ShareHeartbeatCall>(); }

}  // namespace mini_broker
