#pragma once

#include <memory>
#include <string_view>

#include "mini_broker/core/security/mechanisms.hpp"
#include "protocol/bytes.hpp"

// What a connection may send before it has authenticated.
namespace mini_broker {

class Broker;
struct Connection;

struct Login {
  bool asked_versions = false;
  // Set by the handshake.
  std::unique_ptr<SaslMechanism> mechanism;
  // After SaslHandshake v0, tokens travel as frames of their own.
  bool bare_tokens = false;
};

// The connection must have a login for each of these. The first two may close it.

// Deals with a frame that is no request: a bare token, or one that is too long. Else returns false.
bool take_login_frame(Broker& broker, Connection& connection, const protocol::Bytes& frame);
// Whether its current request is the next step of a login.
bool admit_before_login(Broker& broker, Connection& connection);
// Ends the login if it is accepted. Records a refusal, after which the caller must close.
SaslStep continue_login(Broker& broker, Connection& connection, std::string_view token);

}  // namespace mini_broker
