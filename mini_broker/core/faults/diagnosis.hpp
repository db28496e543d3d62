#pragma once

#include <string>
#include <vector>

#include "mini_broker/core/timers.hpp"

// Why a test is not getting anywhere.
namespace mini_broker {

class Broker;

// Everything that may be keeping a client from going on, the likeliest first.
std::vector<std::string> find_blockers(Broker& broker);

// `state` says how things stand, and may be empty.
std::string explain_timeout(Broker& broker, const std::string& what, Millis waited,
                            const std::string& state);
// For a wait that ends because the test has failed.
std::string explain_interruption(Broker& broker, const std::string& what);

}  // namespace mini_broker
