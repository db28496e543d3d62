#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <mini_broker/explore.hpp>
#include <mini_broker/pact/pact.hpp>

namespace mini_broker::pact {

struct DeliveryVerification {
  Pact pact;
  // It is inconclusive if no run tested a tolerance, such as a replay if nothing was committed.
  Exploration exploration;
  // Those whose examples were delivered.
  std::vector<Interaction> interactions;

  [[nodiscard]] bool passed() const { return exploration.passed(); }
};

// Each run of the result starts with the pact's examples in partition 0 of a new topic, and fails
// unless all are delivered. Throws UsageError if the pact has no interaction for the topic.
Runner with_examples(const Pact& pact, const std::string& topic, Runner consumer);

// Explores `with_examples` under the faults that the pact tolerates, in place of `options.faults`.
// Throws UsageError if it tolerates nothing.
DeliveryVerification verify_delivery(const Pact& pact, const std::string& topic,
                                     const Runner& consumer, ExploreOptions options = {});

// How the cluster of a failed run differed from the snapshots in the pact's states.
std::string drift_text(const Pact& pact, const RunResult& run);

// Each failure has its faults, its timeline and its drift.
std::string to_string(const DeliveryVerification& verification);
std::ostream& operator<<(std::ostream& out, const DeliveryVerification& verification);

}  // namespace mini_broker::pact
