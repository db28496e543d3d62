#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/runs/deployment.hpp"

namespace mini_broker {
class Broker;
}

// Ends the waits that the passing of time would end in a real cluster. The results say what was
// done.
namespace mini_broker::exploring {

// The service of Trial::restart_after_crash, which is running already.
runs::DeploymentSpec restarted_by(std::string client, std::function<void()> stop,
                                  std::function<void()> start);

// Ends the sessions of members whose client has joined again under a new id.
std::vector<std::string> end_superseded_sessions(Broker& broker);

// Advances the clock to the first cluster timer that is in the way, if there is one.
std::optional<std::string> advance_to_blocking_timer(Cluster& cluster);

}  // namespace mini_broker::exploring
