#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/topology/reassignment.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

Partition& partition_of(Broker& broker, const Arguments& given) {
  return broker.topics.require(given.partition());
}

Replica& replica_of(Partition& partition, int node) {
  Replica* replica = partition.replica_on(node);
  if (replica == nullptr) {
    refuse("node {} is no replica of {}; its replicas are {}", node, partition.id,
           list_of(partition.replica_nodes()));
  }
  return *replica;
}

// Replicas copy whole batches. To cut one is only as if its producer had sent two, unless an
// idempotent producer is still waiting for it: its retry would be out of sequence.
std::int64_t possible_log_end(const Partition& partition, std::int64_t end) {
  const auto later = partition.log.from(end);
  if (later.empty() || later.front().last < partition.high_watermark ||
      protocol::read_batch_header(later.front().bytes).producer_id < 0) {
    return end;
  }
  return std::clamp(later.front().first, partition.log.start(), end);
}

Replica& leader_to_be(Broker& broker, Partition& partition, const Arguments& given, bool unclean) {
  auto node = given.small("to");
  if (!node && unclean) {
    for (const Replica& replica : partition.replicas) {
      if (!node && (replica.lagging || !replica.in_sync) && broker.nodes.is_running(replica.node))
        node = replica.node;
    }
  }
  if (!node) node = next_leader(broker, partition, unclean);
  if (!node)
    refuse("{} has no other replica that can lead; its replicas are {}", partition.id,
           list_of(partition.replica_nodes()));
  Replica& replica = replica_of(partition, *node);
  if (!broker.nodes.is_running(*node)) refuse("node {} is stopped", *node);
  return replica;
}

Reassignment& reassignment_of(Partition& partition) {
  if (!partition.reassignment) refuse("{} is not being reassigned", partition.id);
  return *partition.reassignment;
}

}  // namespace

void do_move_leader(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  const Replica& replica = leader_to_be(broker, partition, given, false);
  if (!replica.in_sync) {
    refuse("node {} is not in sync for {}, so it takes elect_unclean; in sync are {}", replica.node,
           partition.id, list_of(partition.in_sync_nodes()));
  }
  if (replica.node != partition.leader) elect(broker, partition, replica.node);
}

void do_elect_unclean(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  Replica& replica = leader_to_be(broker, partition, given, true);
  if (replica.node == partition.leader)
    refuse("node {} leads {} already", replica.node, partition.id);
  if (const auto end = given.number("log_end")) {
    if (*end < partition.log.start() || *end > replica.end) {
      refuse("\"log_end\" is {}, but must be from {} to {}", *end, partition.log.start(),
             replica.end);
    }
    replica.end = possible_log_end(partition, *end);
  }
  replica.in_sync = false;
  elect(broker, partition, replica.node);
}

void do_reassign(Broker& broker, const ActionArguments& given) {
  refuse_if(start_reassignment(broker, partition_of(broker, given),
                               given.get<std::vector<int>>("replicas"), given.stage("stop_at")));
}

void do_step_reassignment(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  Reassignment& moving = reassignment_of(partition);
  moving.stop_at = static_cast<Stage>(static_cast<int>(moving.stage) + 1);
  continue_reassignment(broker, partition.id);
}

void do_resume_reassignment(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  reassignment_of(partition).stop_at = given.stage("stop_at");
  continue_reassignment(broker, partition.id);
}

void do_cancel_reassignment(Broker& broker, const ActionArguments& given) {
  refuse_if(cancel_reassignment(broker, partition_of(broker, given)));
}

void do_lag_replica(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  Replica& replica = replica_of(partition, *given.small("node"));
  if (replica.node == partition.leader)
    refuse("node {} leads {}, so it cannot lag", replica.node, partition.id);
  replica.lagging = true;
}

void do_catch_up(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  replica_of(partition, *given.small("node")).lagging = false;
  replicate(broker, partition);
  partition.changed.notify(broker.steps, Wake::changed);
}

void do_withhold_partition(Broker& broker, const ActionArguments& given) {
  TopicState& topic = broker.topics.require(given.text("topic"));
  if (topic.partitions.size() < 2) refuse("{} has only one partition", topic.name);
  if (!topic.partitions.back()->readers.empty())
    refuse("a client has found {} already", topic.partitions.back()->id);
  topic.withholds_last = true;
}

void do_release_partition(Broker& broker, const ActionArguments& given) {
  TopicState& topic = broker.topics.require(given.text("topic"));
  if (!topic.withholds_last) refuse("no partition of {} is withheld", topic.name);
  for (auto& [id, group] : broker.groups.all()) {
    group.offsets.remove_if([&](const auto& partition,
                                const auto&) { return partition == topic.partitions.back()->id; },
                            {.reason = Reason::withheld});
  }
  broker.topics.grow(topic, {});
}

void do_add_partitions(Broker& broker, const ActionArguments& given) {
  TopicState& topic = broker.topics.require(given.text("topic"));
  const int count = *given.small("count");
  if (count == 0) refuse("add_partitions: \"count\" is how many to add, so it must be at least 1");
  const int replicas = topic.partitions.front()->replication_factor();
  refuse_if(broker.topics.check_shape(count, replicas));
  broker.topics.grow(
      topic, broker.topics.place(static_cast<int>(topic.partitions.size()), count, replicas));
}

void do_trim(Broker& broker, const ActionArguments& given) {
  Partition& partition = partition_of(broker, given);
  const std::int64_t before = *given.number("before");
  if (before > partition.high_watermark) {
    refuse("\"before\" is {}, but the high watermark of {} is {}", before, partition.id,
           partition.high_watermark);
  }
  trim_log(broker, partition, before, {.reason = Reason::trim});
}

void do_stale_metadata(Broker& broker, const ActionArguments& given) {
  broker.metadata.freeze(given.text("client"));
}

void do_fresh_metadata(Broker& broker, const ActionArguments& given) {
  broker.metadata.thaw(given.text("client"));
}

}  // namespace mini_broker
