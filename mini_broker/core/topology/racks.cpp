#include "mini_broker/core/topology/racks.hpp"

#include <algorithm>
#include <utility>

namespace mini_broker {

std::optional<std::string> rack_of(const Config& config, int node) {
  if (config.text("broker.rack").empty()) return std::nullopt;
  const std::string_view rack = config.values("broker.rack", node).front().text;
  if (rack.empty()) return std::nullopt;
  return std::string(rack);
}

std::optional<int> preferred_read_replica(const Config& config, const Partition& partition,
                                          const std::string& rack, std::int64_t offset) {
  if (rack.empty() || config.text("replica.selector.class").empty() ||
      rack_of(config, partition.leader) == rack || offset < partition.log.start()) {
    return std::nullopt;
  }
  // Kafka takes the one that has the most, and of those the last.
  std::optional<std::pair<std::int64_t, int>> best;
  for (const Replica& replica : partition.replicas) {
    if (replica.in_sync && replica.end >= offset && rack_of(config, replica.node) == rack) {
      best = std::max(best, std::optional(std::pair(replica.end, replica.node)));
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace mini_broker
