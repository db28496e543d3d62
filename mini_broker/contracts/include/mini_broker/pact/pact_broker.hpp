#pragma once

#include <string>
#include <vector>

#include <mini_broker/pact/pact.hpp>
#include <mini_broker/pact/provider.hpp>

namespace mini_broker::pact {

// A token, or a user and a password, or nothing.
struct BrokerLogin {
  std::string token;
  std::string username;
  std::string password;

  // From PACT_BROKER_TOKEN, PACT_BROKER_USERNAME and PACT_BROKER_PASSWORD.
  static BrokerLogin from_environment();
};

struct BrokerSelection {
  // Consumer version selectors, each a JSON object such as {"branch": "main"}. With none, the
  // consumers' main branches and whatever is deployed or released.
  std::vector<std::string> selectors;
  std::string provider_branch;
  // A pact that this branch has never satisfied is marked pending, and so fails no test.
  bool pending = false;
};

struct BrokerPacts {
  std::vector<Pact> pacts;
  // The consumers of the selected pacts that have no message interactions.
  std::vector<std::string> left_out;
};

// What results are published under.
struct ProviderBuild {
  std::string version;
  std::string branch;
  std::string url;
};

// A Pact Broker. Every request goes to the scheme, host and port of its address, whatever a link or
// a redirect says. Each call throws UsageError if the broker refuses or cannot be reached.
class PactBroker {
 public:
  explicit PactBroker(std::string url, BrokerLogin login = BrokerLogin::from_environment());

  [[nodiscard]] BrokerPacts pacts(const std::string& provider,
                                  const BrokerSelection& selection = {}) const;

  // The pacts must have come from a Pact Broker. Returns those whose result is withheld: their
  // messages passed, but they have other interactions that nothing here can check.
  std::vector<Pact> publish(const Verification& verification, const ProviderBuild& build) const;

 private:
  std::string url_;
  BrokerLogin login_;
};

}  // namespace mini_broker::pact
