#include "mini_broker/core/topology/reassignment.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

bool among(const std::vector<int>& nodes, int node) { return std::ranges::count(nodes, node) != 0; }

std::vector<int> without(std::vector<int> nodes, const std::vector<int>& unwanted) {
  std::erase_if(nodes, [&](int node) { return among(unwanted, node); });
  return nodes;
}

// Keeps what is known of the replicas that stay. New ones start empty.
void set_replicas(Broker& broker, Partition& partition, const std::vector<int>& nodes) {
  if (nodes == partition.replica_nodes()) return;
  std::vector<Replica> replicas;
  for (const int node : nodes) {
    Replica* kept = partition.replica_on(node);
    replicas.push_back(kept != nullptr
                           ? std::move(*kept)
                           : Replica{.node = node, .in_sync = false, .end = partition.log.start()});
  }
  partition.replicas = std::move(replicas);
  record_replicas(broker, partition);
  partition.changed.notify(broker.steps, Wake::changed);
}

std::optional<int> first_in_sync(Broker& broker, const Partition& partition,
                                 const std::vector<int>& nodes) {
  for (const int node : nodes) {
    if (partition.replica_on(node)->in_sync && broker.nodes.is_running(node)) return node;
  }
  return std::nullopt;
}

Moment record_reassignment(Broker& broker, const Partition& partition, Event event) {
  broker.topics.partition_changed(partition);
  event.kind = EventKind::reassignment;
  return broker.rules.record(PointKind::reassignment, partition.about(std::move(event)));
}

void announce_stage(Broker& broker, Partition& partition, Stage stage,
                    const std::vector<int>& target) {
  Moment moment = record_reassignment(
      broker, partition,
      {.stage = stage, .extra = std::make_shared<EventExtra>(EventExtra{.replicas = target})});
  Pause pause = broker.steps.add_after_pause(
      [&broker, id = partition.id] { continue_reassignment(broker, id); });
  if (partition.reassignment) partition.reassignment->pause = pause;
  broker.rules.raise(std::move(moment), std::move(pause));
}

void take_next_stage(Broker& broker, Partition& partition) {
  Reassignment& moving = *partition.reassignment;
  const std::vector<int> target = moving.target;
  const auto stage = static_cast<Stage>(static_cast<int>(moving.stage) + 1);
  moving.stage = stage;
  if (stage >= Stage::leader_moved && among(moving.removing, partition.leader)) {
    moving.moved_leader = true;
    elect(broker, partition, first_in_sync(broker, partition, target).value());
  }
  if (stage == Stage::completed) {
    // Kafka raises the epoch once, for a new leader or for any replica that goes.
    const bool needs_epoch = !moving.removing.empty() && !moving.moved_leader;
    partition.reassignment.reset();
    set_replicas(broker, partition, target);
    if (needs_epoch) elect(broker, partition, partition.leader);
  }
  replicate(broker, partition);
  announce_stage(broker, partition, stage, target);
}

}  // namespace

Refusal start_reassignment(Broker& broker, Partition& partition, const std::vector<int>& target,
                           std::optional<Stage> stop_at) {
  if (Refusal refusal = broker.topics.check_replicas(target)) return refusal;
  const std::vector<int> current = partition.replica_nodes();
  Reassignment moving{.target = target,
                      .adding = without(target, current),
                      .removing = without(current, target),
                      .stop_at = stop_at};
  // As in Kafka, a request that adds nothing leaves the new replicas of a running one new.
  if (moving.adding.empty() && partition.reassignment) {
    moving.adding = without(partition.reassignment->adding, moving.removing);
  }
  std::ranges::sort(moving.adding);
  std::ranges::sort(moving.removing);
  std::vector<int> nodes = target;
  nodes.insert(nodes.end(), moving.removing.begin(), moving.removing.end());
  partition.reassignment = std::move(moving);
  set_replicas(broker, partition, nodes);
  announce_stage(broker, partition, Stage::replicas_added, target);
  return {};
}

Refusal cancel_reassignment(Broker& broker, Partition& partition) {
  if (!partition.reassignment) {
    return {ErrorCode::no_reassignment_in_progress,
            fmt::format("{} is not being reassigned", partition.id)};
  }
  const std::vector<int> adding = partition.reassignment->adding;
  const std::vector<int> kept = without(partition.replica_nodes(), adding);
  const bool leader_goes = among(adding, partition.leader);
  auto successor = first_in_sync(broker, partition, kept);
  const bool unclean = without(partition.in_sync_nodes(), adding).empty();
  if (unclean && partition.policy->unclean_election) {
    const auto running =
        std::ranges::find_if(kept, [&](int node) { return broker.nodes.is_running(node); });
    if (running != kept.end()) successor = *running;
  }
  if ((unclean || leader_goes) && !successor) {
    return {ErrorCode::invalid_replica_assignment,
            fmt::format("cancelling would leave {} with no in-sync replica", partition.id)};
  }
  partition.reassignment.reset();
  record_reassignment(broker, partition, {.reason = Reason::cancelled});
  set_replicas(broker, partition, kept);
  if (unclean || (!adding.empty() && partition.leader != no_leader)) {
    elect(broker, partition, unclean || leader_goes ? *successor : partition.leader);
  }
  replicate(broker, partition);
  return {};
}

std::optional<int> awaited_replica(Broker& broker, const Partition& partition) {
  const Reassignment& moving = *partition.reassignment;
  if (moving.only_reorders()) return std::nullopt;
  // Kafka lowers the replication factor only once all that stay are in sync.
  const bool needs_whole_target =
      moving.stage >= Stage::in_sync && moving.adding.size() < moving.removing.size();
  for (const int node : moving.target) {
    const Replica& replica = *partition.replica_on(node);
    const bool stuck = replica.lagging || !broker.nodes.is_running(node);
    if (stuck && !replica.in_sync && (among(moving.adding, node) || needs_whole_target))
      return node;
  }
  // Otherwise an old replica that is out of sync matters only if no other could lead.
  if (moving.stage >= Stage::in_sync && !first_in_sync(broker, partition, moving.target)) {
    return moving.target.front();
  }
  return std::nullopt;
}

void continue_reassignment(Broker& broker, const TopicPartition& id) {
  broker.steps.add([&broker, id] {
    Partition* partition = broker.topics.find(id);
    if (partition == nullptr || !partition->reassignment) return;
    const Reassignment& moving = *partition->reassignment;
    const bool stopped = moving.stop_at && moving.stage >= *moving.stop_at;
    const bool lacks_leader = partition->leader == no_leader && !moving.only_reorders();
    if (stopped || !moving.pause.expired() || lacks_leader || awaited_replica(broker, *partition)) {
      return;
    }
    take_next_stage(broker, *partition);
  });
}

}  // namespace mini_broker
