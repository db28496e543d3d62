#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mini_broker/core/security/mechanisms.hpp"
#include "mini_broker/core/timers.hpp"
#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"

// What a connection may send before it has authenticated, and for how long afterwards.
namespace mini_broker {

class Broker;
struct Connection;

// A login that is under way.
struct Login {
  bool asked_versions = false;
  // Set by the handshake.
  std::string mechanism_name;
  std::unique_ptr<SaslMechanism> mechanism;
  // After SaslHandshake v0, tokens travel as frames of their own.
  bool bare_tokens = false;
};

// A login that ends unless the client renews it (KIP-368). Clients time that by their own clock, so
// these are times of Broker::pacing, which `advance` leaves alone.
struct LoginSession {
  std::string mechanism_name;
  Micros ends_at;
  std::optional<Micros> renewed_at;
};

// The connection must have a login for each of these. The last three may close it.

// Takes the handshake's choice. False if the listener lacks that mechanism.
bool choose_mechanism(Broker& broker, Connection& connection, const std::string& name);
// Deals with a frame that is no request: a bare token, or one that is too long. Else returns false.
bool take_login_frame(Broker& broker, Connection& connection, const protocol::Bytes& frame);
// Whether its current request is the next step of a login.
bool admit_before_login(Broker& broker, Connection& connection);
// Ends the login if it is accepted. Records a refusal, after which the caller must close.
SaslStep continue_login(Broker& broker, Connection& connection, std::string_view token);

// For a connection with a session and no login. A handshake begins a new login. Closes it and
// returns false if the session is over.
bool admit_in_session(Broker& broker, Connection& connection, protocol::ApiKey key);

}  // namespace mini_broker
