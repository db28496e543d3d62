#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <mini_broker/values.hpp>

// What a run that gets no further is waiting for.
namespace mini_broker {
class Broker;
}

namespace mini_broker::exploring {

// A hang or a refused commit, with what is outstanding and what is in the way.
Failure describe_stall(Broker& broker, std::chrono::milliseconds quiet);

// Says which group has too few members for `expect_members`.
std::optional<std::string> missing_members(Broker& broker);
// The name of a partition that a schedule keeps from the clients.
std::optional<std::string> withheld_partition(Broker& broker);
// The name of a partition that a stable group subscribes to, and that no member owns.
std::optional<std::string> unnoticed_partition(Broker& broker);

}  // namespace mini_broker::exploring
