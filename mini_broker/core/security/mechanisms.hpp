#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mini_broker {

class Users;

struct SaslStep {
  enum class Outcome { continues, accepted, refused };

  Outcome outcome = Outcome::continues;
  // The server's token, or for a refusal what Kafka tells the client.
  std::string answer;
  // What the timeline says of a refusal, which is more than the client learns.
  std::string cause;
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

std::vector<std::string> sasl_mechanisms();
// Null unless the name is one of those.
std::unique_ptr<SaslMechanism> start_mechanism(const std::string& name, Users& users);

}  // namespace mini_broker
