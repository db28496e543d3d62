#include "protocol/messages/sasl_handshake.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/login.hpp"

namespace mini_broker {
namespace {

using protocol::SaslHandshakeRequest;

class SaslHandshakeCall final : public Exchange<SaslHandshakeRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    const Connection* connection = broker.connections.find(origin.connection);
    if (connection == nullptr || !connection->login) return reply(ErrorCode::illegal_sasl_state);
    Login& login = *connection->login;
    login.mechanism = start_mechanism(request.mechanism, broker.users);
    login.bare_tokens = login.mechanism && version() == 0;
    if (!login.mechanism) {
      closes_connection = true;
      broker.connections.record_rejection(
          origin, fmt::format("it asked for the SASL mechanism \"{}\"; the choices are {}",
                              request.mechanism.substr(0, 40), list_of(sasl_mechanisms())));
    }
    reply({login.mechanism ? ErrorCode::none : ErrorCode::unsupported_sasl_mechanism,
           sasl_mechanisms()});
  }
};

}  // namespace

Api sasl_handshake_api() { return api_of<SaslHandshakeCall>(); }

}  // namespace mini_broker
