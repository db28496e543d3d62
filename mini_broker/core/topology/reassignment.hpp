#pragma once

#include <optional>
#include <vector>

#include "mini_broker/core/topology/partition.hpp"

// Moves a partition to other replicas, one Stage at a time.
namespace mini_broker {

class Broker;

// Replaces the target of one that is running.
Refusal start_reassignment(Broker& broker, Partition& partition, const std::vector<int>& target,
                           std::optional<Stage> stop_at = {});
Refusal cancel_reassignment(Broker& broker, Partition& partition);

// Takes the next stage soon, unless it is told to stop, a gate holds it or a replica lags.
void continue_reassignment(Broker& broker, const TopicPartition& id);

// A replica of the target that is stopped or lags, and so keeps the next stage from coming.
std::optional<int> awaited_replica(Broker& broker, const Partition& partition);

}  // namespace mini_broker
