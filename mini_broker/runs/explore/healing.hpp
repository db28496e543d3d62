#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

namespace mini_broker {
class Broker;
}

// What time would do in a real cluster. The results say what was done.
namespace mini_broker::exploring {

// Ends the sessions of a crashed client's members, and hears the client again.
void revive(Cluster& cluster, const std::string& client);

// Ends the sessions of members whose client has joined again under a new id.
std::vector<std::string> evict_ghosts(Broker& broker);

// Advances the clock to the first cluster timer that is in the way, if there is one.
std::optional<std::string> advance_to_blocking_timer(Cluster& cluster);

}  // namespace mini_broker::exploring
