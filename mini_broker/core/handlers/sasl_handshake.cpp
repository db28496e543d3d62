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
    Connection* connection = broker.connections.find(origin.connection);
    if (connection == nullptr || !connection->login) return reply(ErrorCode::illegal_sasl_state);
    std::vector<std::string> choices;
    for (const auto& entry : broker.nodes.listener(origin).sasl.mechanisms)
      choices.push_back(entry.first);
    if (choose_mechanism(broker, *connection, request.mechanism)) {
      connection->login->bare_tokens = version() == 0;
      return reply({ErrorCode::none, std::move(choices)});
    }
    closes_connection = true;
    // Kafka does not answer this in a renewal.
    wants_reply = !connection->session;
    broker.connections.record_rejection(
        origin,
        fmt::format("it asked for the SASL mechanism \"{}\"; sasl.enabled.mechanisms has {}",
                    request.mechanism.substr(0, 40), list_of(choices)));
    reply({ErrorCode::unsupported_sasl_mechanism, std::move(choices)});
  }
};

}  // namespace

Api sasl_handshake_api() { return api_of<SaslHandshakeCall>(); }

}  // namespace mini_broker
