#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/timers.hpp"

// Why a test is not getting anywhere.
namespace mini_broker {

class Broker;

// Everything that may be keeping a client from going on, the likeliest first.
Blockers find_blockers(Broker& broker);
std::vector<std::string> messages_of(const Blockers& blockers);
// The first few, each on a new line that begins with "Blocked by:".
std::string blocker_lines(const Blockers& blockers);

// A group is healthy, but stays behind because its last commit on a partition was refused.
std::optional<Failure> find_refused_commit(Broker& broker);

// `state` says how things stand, and may be empty.
Failure explain_timeout(Broker& broker, const std::string& what, Millis waited,
                        const std::string& state);
// For a wait that ends because the test has failed.
Failure explain_interruption(Broker& broker, const std::string& what);

}  // namespace mini_broker
