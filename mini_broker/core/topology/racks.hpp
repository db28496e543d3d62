#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mini_broker/core/config.hpp"
#include "mini_broker/core/topology/partition.hpp"

namespace mini_broker {

std::optional<std::string> rack_of(const Config& config, int node);

// The follower to which the leader sends a consumer that reads this offset from this rack
// (KIP-392). Nothing if the leader serves it.
std::optional<int> preferred_read_replica(const Config& config, const Partition& partition,
                                          const std::string& rack, std::int64_t offset);

}  // namespace mini_broker
