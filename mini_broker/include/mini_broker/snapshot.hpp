#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

namespace mini_broker {

struct NodeSnapshot {
  int id = 0;
  bool running = true;
};

struct PartitionSnapshot {
  int leader = -1;
  int leader_epoch = 0;
  std::vector<int> replicas;
  std::vector<int> in_sync;
  // The last stage that a running reassignment reached, else empty.
  std::string reassignment;
  std::vector<int> adding;
  std::vector<int> removing;
  std::int64_t log_start = 0;
  std::int64_t high_watermark = 0;
  std::int64_t log_end = 0;
};

// Records at or past a share group's offset that a fetch has reached.
struct SharedRecords {
  TopicPartition partition;
  std::int64_t first = 0;
  std::int64_t last = -1;
  int delivery_count = 0;  // 0 once they are finished.
  // Accepted, rejected or given up on.
  bool finished = false;
  std::optional<std::string> locked_by{};
};

struct GroupSnapshot {
  // Kafka's name: Empty, PreparingRebalance, CompletingRebalance, Stable, Assigning, Reconciling.
  std::string state;
  int generation = 0;
  int coordinator = -1;
  std::string assignor;
  // Every member, with what it was last assigned.
  Assignment members;
  // For a share group, the offsets of the first records that are not finished.
  std::map<TopicPartition, std::int64_t> committed;
  std::vector<SharedRecords> in_flight{};
};

struct Snapshot {
  std::vector<NodeSnapshot> nodes;
  std::map<std::string, std::vector<PartitionSnapshot>> topics;
  std::map<std::string, GroupSnapshot> groups;
};

enum class Compare {
  everything,
  // Nodes, leaders, epochs, replicas, group states and assignments, but no offsets.
  layout,
};

// One line for each difference, such as "orders/0 leader: 1 -> 2".
std::vector<std::string> diff(const Snapshot& before, const Snapshot& after,
                              Compare compare = Compare::everything);

}  // namespace mini_broker
