#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/field.hpp"

namespace mini_broker::protocol {

// With these two, Produce and Fetch send a client to the new leader without a Metadata request.
struct CurrentLeader {
  int32_t leader_id = -1;
  int32_t leader_epoch = -1;

  static void fields(auto& self, auto& visit) {
    visit("leader_id", self.leader_id);
    visit("leader_epoch", self.leader_epoch);
  }
  bool operator==(const CurrentLeader&) const = default;
};

struct NodeEndpoint {
  int32_t node_id = 0;
  std::string host;
  int32_t port = 0;
  std::optional<std::string> rack;

  static void fields(auto& self, auto& visit) {
    visit("node_id", self.node_id);
    visit("host", self.host);
    visit("port", self.port);
    visit("rack", self.rack);
  }
};

}  // namespace mini_broker::protocol
