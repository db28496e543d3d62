#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <mini_broker/pact/folder.hpp>
#include <mini_broker/trace.hpp>

// Results as text for people and as JSON for programs. The public headers declare the rest.
namespace mini_broker::pact {

// "billing 1.0.0", safe to show.
std::string name_of(const Version& version);
// "billing 1.0.0 (strict)", safe to show.
std::string consumer_of(const Pact& pact);
// How the live cluster differs from the state's snapshot, or nothing if it carries none.
std::vector<std::string> drift_from(const State& state, const Snapshot& live);
// A line for each thing that is wrong.
std::vector<std::string> reasons_of(const InteractionResult& result);
// For the check of one interaction, which ends now.
NotedSpan span_of(const Pact& pact, const InteractionResult& result,
                  const std::string& provider_version,
                  std::chrono::steady_clock::time_point started);

// With the metadata that was left unchecked on request.
std::string to_json(const Verification& verification, const std::vector<std::string>& unchecked);

std::string interactions_text(const std::vector<Pact>& pacts);
std::string interactions_json(const std::vector<Pact>& pacts);
std::string versions_json(const std::vector<Version>& versions);

}  // namespace mini_broker::pact
