// ShareAcknowledge v1-2. v2 adds renewing locks.
#include "protocol/messages/share_acknowledge.hpp"

#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_exchange.hpp"

namespace mini_broker {
namespace {

class ShareAcknowledgeCall final : public ShareExchange<protocol::ShareAcknowledgeRequest> {
 public:
  using ShareExchange::ShareExchange;

  void handle() override {
    if (turn_away()) return;
    const ErrorCode error =
        request.share_session_epoch == opening_epoch
            ? ErrorCode::invalid_share_session_epoch
            : broker.groups.share_sessions.resume(key(), request.share_session_epoch);
    if (error != ErrorCode::none) return reply(error);
    acknowledge();
  }

 private:
  void go_on() override {
    std::map<Place, Answer> answers;
    for (const auto& [place, refusal] : outcomes) set_error(answers[place], place, refusal);
    reply_with(std::move(answers));
  }
};

}  // namespace

Api share_acknowledge_api() { return api_of<ShareAcknowledgeCall>(true); }

}  // namespace mini_broker
