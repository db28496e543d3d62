#include <algorithm>
#include <chrono>
#include <exception>

#include <mini_broker/cluster.hpp>
#include <mini_broker/pact/provider.hpp>
#include <mini_broker/trace.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"

namespace mini_broker::pact {
namespace {

// Runs the user's code. The first exception becomes the error.
template <class Step>
void attempt(const std::string& what, std::string& error, const Step& step) {
  try {
    step();
  } catch (const std::exception& thrown) {
    if (error.empty()) error = fmt::format("{} failed: {}", what, printable(thrown.what()));
  }
}

std::vector<std::string> drift_of(const Interaction& interaction, const Cluster& cluster) {
  const Snapshot live = cluster.snapshot();
  std::vector<std::string> lines;
  for (const State& state : interaction.states()) {
    for (std::string& line : drift_from(state, live)) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

bool Verification::passed() const {
  const auto acceptable = [](const InteractionResult& result) {
    return result.passed() || result.interaction.pending();
  };
  return !pacts.empty() && std::ranges::all_of(pacts, [&](const PactResult& result) {
    return !result.interactions.empty() && std::ranges::all_of(result.interactions, acceptable);
  });
}

PactResult check(const Pact& pact, const Message& message, const CheckOptions& options,
                 std::string_view name) {
  PactResult result{pact};
  const auto candidates = name.empty() ? pact.interactions() : std::vector{pact.interaction(name)};
  for (const Interaction& interaction : candidates) {
    result.interactions.push_back({interaction, interaction.check(message, options)});
    if (result.interactions.back().passed()) return {pact, {result.interactions.back()}};
  }
  std::ranges::sort(result.interactions, {}, [](const InteractionResult& one) {
    return std::pair(one.mismatches.size(), one.interaction.description());
  });
  return result;
}

Provider::Provider(std::string name, std::string version)
    : name_(std::move(name)), version_(std::move(version)) {}

Provider& Provider::state(const std::string& name, StateHandler set_up, StateHandler tear_down) {
  states_[name] = {std::move(set_up), std::move(tear_down)};
  return *this;
}

Provider& Provider::other_states(StateHandler set_up, StateHandler tear_down) {
  other_states_ = {std::move(set_up), std::move(tear_down)};
  return *this;
}

Provider& Provider::trace_in(Cluster& cluster) {
  return trace_with([&cluster](NotedSpan span) { note_span(cluster, std::move(span)); });
}

Provider& Provider::trace_with(std::function<void(NotedSpan)> note) {
  note_ = std::move(note);
  return *this;
}

Provider& Provider::compare_with(const Cluster& cluster) {
  live_ = &cluster;
  return *this;
}

Produced Provider::produced(std::string payload) { return {{.value = std::move(payload)}}; }

InteractionResult Provider::run(const Interaction& interaction) const {
  InteractionResult result{interaction};
  const auto own = producers_.find(interaction.description());
  const Producer& producer = own == producers_.end() ? other_producer_ : own->second;
  if (!producer) {
    result.error =
        "the provider makes no such message; it makes: " + printable(keys_of(producers_));
    return result;
  }

  std::vector<std::pair<const State*, const StateHandlers*>> entered;
  for (const State& state : interaction.states()) {
    const auto found = states_.find(state.name);
    const StateHandlers& handlers = found == states_.end() ? other_states_ : found->second;
    attempt("setting up " + json::quote(state.name), result.error, [&] {
      if (!handlers.set_up) refuse("it has no handler; these have: {}", keys_of(states_));
      handlers.set_up(state);
      entered.emplace_back(&state, &handlers);
    });
    if (!result.error.empty()) break;
  }
  if (result.error.empty()) {
    attempt("making the message", result.error, [&] {
      const Produced made = producer(interaction);
      result.mismatches = interaction.check(made.message, {made.topic});
    });
  }
  if (live_ != nullptr && !result.passed()) result.drift = drift_of(interaction, *live_);
  for (; !entered.empty(); entered.pop_back()) {
    const State& state = *entered.back().first;
    if (const StateHandler& tear_down = entered.back().second->tear_down) {
      attempt("tearing down " + json::quote(state.name), result.error, [&] { tear_down(state); });
    }
  }
  return result;
}

Verification Provider::verify(const Pact& pact) const { return verify(std::vector{pact}); }

Verification Provider::verify(const std::vector<Pact>& pacts) const {
  if (pacts.empty()) refuse("there are no pacts with {} to verify", name_);
  Verification verification;
  for (const Pact& pact : pacts) {
    if (pact.provider() != name_) {
      refuse("the pact of {} is with {}, not {}", pact.consumer(), pact.provider(), name_);
    }
    PactResult& result = verification.pacts.emplace_back(PactResult{pact});
    for (const Interaction& interaction : pact.interactions()) {
      const auto started = std::chrono::steady_clock::now();
      result.interactions.push_back(run(interaction));
      if (note_) note_(span_of(pact, result.interactions.back(), version_, started));
    }
  }
  return verification;
}

}  // namespace mini_broker::pact
