#include "protocol/messages/join_group.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

class JoinGroupCall final : public JoinCall {
 public:
  using Exchange::Exchange;

  std::optional<Moment> moment_before() override {
    // A new member of v4 or later first asks only for an id.
    const bool asks_for_id =
        request.member_id.empty() && !request.group_instance_id && version() >= 4;
    if (asks_for_id || check() != ErrorCode::none) return std::nullopt;
    return member_moment(*this, "member_joining", request.group_id, request.member_id);
  }

  void handle() override {
    ErrorCode error = check();
    if (error == ErrorCode::none) {
      Group& group = broker.groups.prepare(request.group_id);
      if (ClassicProtocol::of(&group) == nullptr) {
        group.switch_protocol(std::make_unique<ClassicProtocol>(group), 0);
      }
      return ClassicProtocol::of(&group)->join(*this);
    }
    reply({.error_code = error, .protocol_name = std::nullopt, .member_id = request.member_id});
  }

 private:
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
    if (group != nullptr && group->has_real_members())
      return ErrorCode::inconsistent_group_protocol;
    return request.member_id.empty() ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
};

}  // namespace

Api join_group_api() { return api_of<JoinGroupCall>(); }

}  // namespace mini_broker
