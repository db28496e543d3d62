#include "mini_broker/core/security/login.hpp"

#include <algorithm>
#include <chrono>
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

// Turns the step into a refusal if a renewal is for another user.
void complete_login(Broker& broker, Connection& connection, SaslStep& step) {
  const std::string principal = "User:" + step.user;
  const std::string name = connection.login->mechanism_name;
  if (connection.session && principal != connection.origin.principal) {
    const std::string before = shortened(connection.origin.principal.substr(5), 100);
    const std::string after = shortened(step.user, 100);
    step = {SaslStep::Outcome::refused,
            fmt::format("Cannot change principals during re-authentication from User.{}: User.{}",
                        before, after),
            fmt::format(R"(it logged in as "{}", and then again as "{}")", before, after)};
    return;
  }
  connection.origin.principal = principal;
  connection.login.reset();
  const std::int64_t limit_ms = broker.nodes.listener(connection.origin).sasl.mechanisms.at(name);
  if (limit_ms > 0) step.lifetime_ms = std::min(step.lifetime_ms.value_or(limit_ms), limit_ms);
  if (!step.lifetime_ms) return;
  if (!connection.session) connection.session = std::make_shared<LoginSession>();
  connection.session->mechanism_name = name;
  connection.session->ends_at = broker.pacing.now() + Millis{*step.lifetime_ms};
}

}  // namespace

bool choose_mechanism(Broker& broker, Connection& connection, const std::string& name) {
  const SaslOptions& options = broker.nodes.listener(connection.origin).sasl;
  if (!options.mechanisms.contains(name)) return false;
  const auto now_ms = [&broker] {
    const Micros now = broker.started_at + broker.pacing.now() + broker.connections.clock_drift;
    return std::chrono::ceil<Millis>(now).count();
  };
  connection.login->mechanism_name = name;
  connection.login->mechanism =
      start_mechanism(name, {broker.users, options, now_ms, connection.session != nullptr});
  return true;
}

bool take_login_frame(Broker& broker, Connection& connection, const protocol::Bytes& frame) {
  const ConnectionId id = connection.origin.connection;
  if (frame.size() > max_login_frame_bytes) {
    broker.connections.reject(
        id, fmt::format("it sent a frame of {} bytes before logging in; the limit is {}",
                        frame.size(), max_login_frame_bytes));
    return true;
  }
  const Login& login = *connection.login;
  if (connection.session && login.mechanism &&
      login.mechanism_name != connection.session->mechanism_name) {
    broker.connections.reject(
        id, fmt::format("it logged in with {}, and then again with {}",
                        connection.session->mechanism_name, login.mechanism_name));
    return true;
  }
  if (!login.bare_tokens) return false;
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
      id, fmt::format("it sent {}{} without logging in, but this port needs SASL", name_of(key),
                      key == ApiKey::api_versions ? " again" : ""));
  return false;
}

SaslStep continue_login(Broker& broker, Connection& connection, std::string_view token) {
  SaslStep step = connection.login->mechanism->respond(token);
  if (step.outcome == SaslStep::Outcome::accepted) complete_login(broker, connection, step);
  if (!step.cause.empty()) broker.connections.record_rejection(connection.origin, step.cause);
  return step;
}

bool admit_in_session(Broker& broker, Connection& connection, protocol::ApiKey key) {
  LoginSession& session = *connection.session;
  const Micros now = broker.pacing.now();
  // Kafka takes at most one renewal a second.
  if (key == protocol::ApiKey::sasl_handshake &&
      (!session.renewed_at || now - *session.renewed_at >= Millis{1000})) {
    session.renewed_at = now;
    connection.login = std::make_shared<Login>();
    return true;
  }
  if (now <= session.ends_at) return true;
  broker.connections.reject(connection.origin.connection,
                            "its SASL session expired, and it did not log in again in time");
  return false;
}

}  // namespace mini_broker
