#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace mini_broker {

class Users;
struct SaslOptions;

constexpr std::string_view sasl_mechanisms[] = {"OAUTHBEARER", "PLAIN", "SCRAM-SHA-256",
                                                "SCRAM-SHA-512"};

struct SaslStep {
  enum class Outcome { continues, accepted, refused };

  Outcome outcome = Outcome::continues;
  // The server's token, or for a refusal what Kafka tells the client.
  std::string answer;
  // What the timeline says of a refusal, which is more than the client learns.
  std::string cause;
  // Who has logged in, and for how many milliseconds if the credential or the listener limits that.
  std::string user;
  std::optional<std::int64_t> lifetime_ms;
};

// The server's side of one SASL exchange.
class SaslMechanism {
 public:
  SaslMechanism() = default;
  SaslMechanism(const SaslMechanism&) = delete;
  SaslMechanism& operator=(const SaslMechanism&) = delete;
  virtual ~SaslMechanism() = default;

  virtual SaslStep respond(std::string_view token) = 0;
};

// What a mechanism checks a client against.
struct SaslContext {
  Users& users;
  const SaslOptions& options;
  // The clients' time since 1970.
  std::function<std::int64_t()> now_ms;
  // The connection has logged in before.
  bool renews = false;
};

// The name must be one of sasl_mechanisms.
std::unique_ptr<SaslMechanism> start_mechanism(const std::string& name, SaslContext context);

}  // namespace mini_broker
