#pragma once

#include <map>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

// Assignments that the broker works out itself.
namespace mini_broker {

class Group;

struct Subscriber {
  std::vector<std::string> topics;
  // A partition that several had stays with the first of them.
  Partitions previous;
};
// By topic. A topic that is missing here does not exist.
using PartitionCounts = std::map<std::string, int>;

// Each returns the subscribers' shares, in their order.

// Each topic's partitions go to its subscribers in runs.
std::vector<Partitions> assign_ranges(const std::vector<Subscriber>& subscribers,
                                      const PartitionCounts& counts);
// Subscribers keep what they had, except that none keeps a partition that could go to one with at
// least two fewer.
std::vector<Partitions> assign_uniformly(const std::vector<Subscriber>& subscribers,
                                         const PartitionCounts& counts);

// For a share group. Where topics with the same subscribers have a partition for each, as
// assign_uniformly. Else each partition goes to as many as it takes to leave none without.
std::vector<Partitions> assign_shared(const std::vector<Subscriber>& subscribers,
                                      const PartitionCounts& counts);

// The topics that the group subscribes to.
PartitionCounts partition_counts(const Group& group);
// By member id, and in that order.
Assignment assign_ranges(const Group& group);

}  // namespace mini_broker
