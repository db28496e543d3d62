#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

namespace mini_broker {
class Broker;
}

// Ends the waits that the passing of time would end in a real cluster. The results say what was
// done.
namespace mini_broker::exploring {

// Ends the sessions of a crashed client's members, and hears the client again.
void restore_crashed(Cluster& cluster, const std::string& client);

// A client cannot close while `expect_members` keeps its JoinGroup waiting, so this lifts that wait
// for as long as the result lives.
[[nodiscard]] Scope suspend_expected_members(Cluster& cluster);

// Ends the sessions of members whose client has joined again under a new id.
std::vector<std::string> end_superseded_sessions(Broker& broker);

// Advances the clock to the first cluster timer that is in the way, if there is one.
std::optional<std::string> advance_to_blocking_timer(Cluster& cluster);

}  // namespace mini_broker::exploring
