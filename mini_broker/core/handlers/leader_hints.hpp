#pragma once

#include <algorithm>
#include <vector>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/racks.hpp"
#include "protocol/messages/leader_hint.hpp"

namespace mini_broker {

// Tells a client that came to the wrong node where the leader is (KIP-951).
inline protocol::CurrentLeader hint_at_leader(const Call& call, const Partition& partition,
                                              std::vector<protocol::NodeEndpoint>& endpoints) {
  const Nodes& nodes = call.broker.nodes;
  if (partition.leader != no_leader &&
      std::ranges::count(endpoints, partition.leader, &protocol::NodeEndpoint::node_id) == 0) {
    endpoints.push_back({partition.leader, nodes.host(call.origin),
                         nodes.port(call.origin, partition.leader),
                         rack_of(call.broker.config, partition.leader)});
  }
  return {partition.leader, partition.leader_epoch};
}

}  // namespace mini_broker
