#include "protocol/messages/join_group.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/reconciling_exchange.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

class JoinGroupCall final : public ReconcilingExchange<protocol::JoinGroupRequest> {
 public:
  using ReconcilingExchange::ReconcilingExchange;

  std::optional<Moment> moment_before() override {
    if (asks_for_id() || !has_permission(*this, AclOperation::read, on_group(request.group_id)) ||
        check() != ErrorCode::none)
      return std::nullopt;
    return member_moment(*this, PointKind::member_joining, request.group_id, request.member_id);
  }

  void handle() override {
    limit_count(request.protocols.size(), 100, "protocols");
    if (!may(*this, AclOperation::read, on_group(request.group_id)))
      return reply(ErrorCode::group_authorization_failed);
    if (const ErrorCode error = check(); error != ErrorCode::none) return refuse_with({error});
    Group& group = broker.groups.prepare(request.group_id);
    if (ConsumerProtocol* consumer = ConsumerProtocol::of(&group)) {
      if (group.has_real_members()) return join_consumer_group(group, *consumer);
      group.switch_protocol(std::make_unique<ClassicProtocol>(group), 0);
    }
    ClassicProtocol::of(&group)->join(*this);
  }

 private:
  // A new member of v4 or later first asks only for an id.
  [[nodiscard]] bool asks_for_id() const {
    return request.member_id.empty() && !request.group_instance_id && version() >= 4;
  }

  void join_consumer_group(Group& group, ConsumerProtocol& consumer) {
    if (!asks_for_id()) return answer_after_rules(consumer.hear_join(*this));
    request.member_id = group.new_member_id(origin.client);
    refuse_with({ErrorCode::member_id_required});
  }

  void answer(Group& /*group*/, ConsumerProtocol& consumer, Member& member) override {
    response = consumer.answer_join(member, request);
    consumer.review([call = share()] { call->send_reply(); });
  }

  void refuse_with(const Refusal& refusal) override {
    reply({.error_code = refusal.code,
           .protocol_name = std::nullopt,
           .member_id = request.member_id});
  }

  [[nodiscard]] ErrorCode check() const {
    if (request.group_id.empty()) return ErrorCode::invalid_group_id;
    if (request.session_timeout_ms < broker.config.number("group.min.session.timeout.ms") ||
        request.session_timeout_ms > broker.config.number("group.max.session.timeout.ms")) {
      return ErrorCode::invalid_session_timeout;
    }
    const ErrorCode error = check_group_request(*this, request.group_id);
    if (error != ErrorCode::none) return error;
    Group* group = broker.groups.find(request.group_id);
    if (ClassicProtocol::of(group) != nullptr) return ErrorCode::none;
    if (group != nullptr && group->protocol->shares_partitions())
      return ErrorCode::inconsistent_group_protocol;
    if (group != nullptr && group->has_real_members()) {
      return ConsumerProtocol::of(group)->check_join(request);
    }
    return request.member_id.empty() ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
};

}  // namespace

Api join_group_api() { return api_of<JoinGroupCall>(); }

}  // namespace mini_broker
