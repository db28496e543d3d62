#pragma once

#include <string>

#include <mini_broker/snapshot.hpp>

namespace mini_broker::cli {

// Tables of the nodes, the partitions, the groups and their lag. Safe for a terminal.
std::string status_text(const Snapshot& snapshot);

}  // namespace mini_broker::cli
