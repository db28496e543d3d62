#pragma once

#include <cstdint>
#include <optional>

#include "mini_broker/core/topology/partition.hpp"

// How a partition's log, replicas and leader change.
namespace mini_broker {

class Broker;

struct Appended {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t event = 0;
};

// Stores a batch that has passed its checks. `producer` says who sent it, if a client did.
Appended append_batch(Broker& broker, Partition& partition, protocol::Bytes batch,
                      const protocol::BatchHeader& header, Event&& producer = {});
// `why` has the reason, and who asked if a client did.
void trim_log(Broker& broker, Partition& partition, std::int64_t start, Event why);
// Drops what the topic's retention settings no longer cover.
void apply_retention(Broker& broker, Partition& partition, bool by_age);

// Lets the replicas that can do so copy the log, and moves the ISR and the high watermark.
void replicate(Broker& broker, Partition& partition);
void record_replicas(Broker& broker, const Partition& partition);

// The first running replica after the leader, in the ISR or with `unclean` anywhere.
std::optional<int> next_leader(Broker& broker, const Partition& partition, bool unclean = false);
// Starts a new epoch. Whatever the node had not copied is gone, and if it was not in the ISR it is
// now the ISR.
void elect(Broker& broker, Partition& partition, int node);
// Refuses with Kafka's error if the first replica leads already or cannot lead.
Refusal elect_preferred(Broker& broker, Partition& partition);

void on_node_stopped(Broker& broker, Partition& partition, int node);
void on_node_started(Broker& broker, Partition& partition);

}  // namespace mini_broker
