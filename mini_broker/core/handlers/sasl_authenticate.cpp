#include "protocol/messages/sasl_authenticate.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/login.hpp"

namespace mini_broker {
namespace {

using protocol::SaslAuthenticateRequest;

class SaslAuthenticateCall final : public Exchange<SaslAuthenticateRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    Connection* connection = broker.connections.find(origin.connection);
    if (connection == nullptr || !connection->login) {
      return reply(
          {ErrorCode::illegal_sasl_state, "this connection needs no further authentication"});
    }
    SaslStep step = continue_login(broker, *connection, request.auth_bytes.view());
    if (step.outcome != SaslStep::Outcome::refused) {
      return reply({.error_message = "",
                    .auth_bytes = protocol::Bytes(std::move(step.answer)),
                    .session_lifetime_ms = step.lifetime_ms.value_or(0)});
    }
    closes_connection = true;
    reply({ErrorCode::sasl_authentication_failed, std::move(step.answer)});
  }
};

}  // namespace

Api sasl_authenticate_api() { return api_of<SaslAuthenticateCall>(); }

}  // namespace mini_broker
