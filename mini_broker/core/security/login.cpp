#include "mini_broker/core/security/login.hpp"

#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "protocol/big_endian.hpp"

namespace mini_broker {
namespace {

// Kafka's sasl.server.max.receive.size.
constexpr std::size_t max_login_frame_bytes = 524'288;

protocol::Bytes framed_token(const std::string& token) {
  std::string frame(sizeof(std::int32_t), '\0');
  protocol::store_big_endian(frame.data(), static_cast<std::int32_t>(token.size()));
  return protocol::Bytes(frame + token);
}

}  // namespace

bool take_login_frame(Broker& broker, Connection& connection, const protocol::Bytes& frame) {
  const ConnectionId id = connection.origin.connection;
  if (frame.size() > max_login_frame_bytes) {
    broker.connections.reject(
        id, fmt::format("it sent a frame of {} bytes before logging in; the limit is {}",
                        frame.size(), max_login_frame_bytes));
    return true;
  }
  if (!connection.login->bare_tokens) return false;
  const SaslStep step = continue_login(broker, connection, frame.view());
  // A bare token has no place for an error.
  if (step.outcome == SaslStep::Outcome::refused) {
    broker.connections.close(id);
  } else {
    broker.connections.send(id, {framed_token(step.answer)});
  }
  return true;
}

bool admit_before_login(Broker& broker, Connection& connection) {
  using protocol::ApiKey;
  Login& login = *connection.login;
  const std::shared_ptr<Call> call = connection.current;
  const ApiKey key = call->api.key;
  const ConnectionId id = connection.origin.connection;
  if (login.mechanism) {
    if (key == ApiKey::sasl_authenticate) return true;
    call->set_reply_to_error(ErrorCode::illegal_sasl_state);
    broker.connections.send(id, call->encode_reply());
    broker.connections.reject(
        id, fmt::format("it sent {} in the middle of its SASL login", name_of(key)));
    return false;
  }
  if (key == ApiKey::sasl_handshake) return true;
  if (key == ApiKey::api_versions && !std::exchange(login.asked_versions, true)) return true;
  broker.connections.reject(
      id, fmt::format("it sent {}{} without logging in, but this cluster needs SASL", name_of(key),
                      key == ApiKey::api_versions ? " again" : ""));
  return false;
}

SaslStep continue_login(Broker& broker, Connection& connection, std::string_view token) {
  SaslStep step = connection.login->mechanism->respond(token);
  if (step.outcome == SaslStep::Outcome::accepted) connection.login.reset();
  if (step.outcome == SaslStep::Outcome::refused)
    broker.connections.record_rejection(connection.origin, step.cause);
  return step;
}

}  // namespace mini_broker
