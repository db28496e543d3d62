#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <mini_broker/pact/pact.hpp>

namespace mini_broker {
class Cluster;
struct NotedSpan;
}  // namespace mini_broker

namespace mini_broker::pact {

struct InteractionResult {
  Interaction interaction;
  std::vector<Mismatch> mismatches;
  // Why there was no message to check, such as an exception from the serialiser.
  std::string error;
  // For a failure: how the live cluster differed from the snapshots of its states.
  std::vector<std::string> drift;

  [[nodiscard]] bool passed() const { return mismatches.empty() && error.empty(); }
};

struct PactResult {
  Pact pact;
  std::vector<InteractionResult> interactions;
};

struct Verification {
  std::vector<PactResult> pacts;

  // Something was checked, and all that failed is pending.
  [[nodiscard]] bool passed() const;
};

// Each failure names the consumer, its version, the path, and the expected and actual value.
std::string to_string(const Verification& verification);
std::string to_json(const Verification& verification);
std::ostream& operator<<(std::ostream& out, const Verification& verification);

// Checks one message against a pact, of which it must satisfy the named interaction, or else any.
// The result holds the one that it satisfies, or all that were tried, with the nearest first.
PactResult check(const Pact& pact, const Message& message, const CheckOptions& options = {},
                 std::string_view name = {});

struct Produced {
  Message message;
  std::string topic;
};

// Verifies a producer's own serialiser against pacts, with no broker.
class Provider {
 public:
  using StateHandler = std::function<void(const State&)>;
  using Producer = std::function<Produced(const Interaction&)>;

  explicit Provider(std::string name, std::string version = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& version() const { return version_; }

  // An interaction with a state that has no handler fails.
  Provider& state(const std::string& name, StateHandler set_up, StateHandler tear_down = {});
  Provider& other_states(StateHandler set_up, StateHandler tear_down = {});

  // `make` returns the payload as a string, a Message, or a Produced. It may take the Interaction.
  template <class Make>
  Provider& message(const std::string& description, Make make) {
    producers_[description] = producer_of(std::move(make));
    return *this;
  }
  template <class Make>
  Provider& other_messages(Make make) {
    other_producer_ = producer_of(std::move(make));
    return *this;
  }

  // Each interaction that is verified becomes a span in the trace of this cluster, which must
  // outlive the verification.
  Provider& trace_in(Cluster& cluster);
  // The same with no cluster: `note` is called with each span as it ends.
  Provider& trace_with(std::function<void(NotedSpan)> note);

  // A failed interaction shows how this cluster differs from the snapshots in its states. It must
  // outlive the verification.
  Provider& compare_with(const Cluster& cluster);

  // These throw UsageError for a pact with another provider, or for no pacts.
  [[nodiscard]] Verification verify(const Pact& pact) const;
  [[nodiscard]] Verification verify(const std::vector<Pact>& pacts) const;

 private:
  struct StateHandlers {
    StateHandler set_up;
    StateHandler tear_down;
  };

  static Produced produced(Produced made) { return made; }
  static Produced produced(Message message) { return {std::move(message), {}}; }
  static Produced produced(std::string payload);

  template <class Make>
  static Producer producer_of(Make make) {
    return [make = std::move(make)]([[maybe_unused]] const Interaction& interaction) mutable {
      if constexpr (std::is_invocable_v<Make&>) {
        return produced(make());
      } else {
        return produced(make(interaction));
      }
    };
  }

  [[nodiscard]] InteractionResult run(const Interaction& interaction) const;

  std::string name_;
  std::string version_;
  std::map<std::string, StateHandlers> states_;
  StateHandlers other_states_;
  std::map<std::string, Producer> producers_;
  Producer other_producer_;
  std::function<void(NotedSpan)> note_;
  const Cluster* live_ = nullptr;
};

}  // namespace mini_broker::pact
