#include "mini_broker/core/topology/replication.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/reassignment.hpp"

namespace mini_broker {
namespace {

// A new replica copies, and then joins the ISR, only when its reassignment gets that far.
bool waits_for_stage(const Partition& partition, const Replica& replica, Stage stage) {
  const auto& moving = partition.reassignment;
  return moving && moving->stage < stage && std::ranges::count(moving->adding, replica.node) != 0;
}

void limit_lag(Broker& broker, const Partition& partition, Replica& replica) {
  if (replica.lag_limit.remaining()) return;
  replica.lag_limit = broker.clock.after(Millis{broker.config.number("replica.lag.time.max.ms")},
                                         [&broker, id = partition.id, node = replica.node] {
                                           Partition& late = broker.topics.require(id);
                                           late.replica_on(node)->in_sync = false;
                                           record_replicas(broker, late);
                                           replicate(broker, late);
                                           late.changed.notify(broker.steps, Wake::changed);
                                         });
}

void truncate_log(Broker& broker, Partition& partition, std::int64_t end) {
  end = std::max(end, partition.log.start());
  if (end >= partition.log.end()) return;
  broker.journal.add(partition.about(
      {.kind = EventKind::truncated, .first = end, .last = partition.log.end() - 1}));

  partition.log.truncate(end);
  broker.topics.log_changed(partition, end);
  broker.topics.partition_changed(partition);
  partition.high_watermark = std::min(partition.high_watermark, end);
  for (Replica& replica : partition.replicas) replica.end = std::min(replica.end, end);
  partition.retries.clear();
  partition.producers.rebuild(partition.log);
}

void change_leader(Broker& broker, Partition& partition, int node) {
  const int former = std::exchange(partition.leader, node);
  ++partition.leader_epoch;
  broker.topics.partition_changed(partition);
  if (node != no_leader) partition.log.begin_epoch(partition.leader_epoch);
  partition.changed.notify(broker.steps, Wake::changed);
  if (former == node) return;
  // A new leader gives each follower the whole of replica.lag.time.max.ms.
  for (Replica& replica : partition.replicas) replica.lag_limit.cancel();
  const Event change{.kind = EventKind::leader_changed,
                     .node = node,
                     .former_node = former,
                     .generation = partition.leader_epoch};
  broker.rules.raise(broker.rules.record(PointKind::leader_changed, partition.about(change)));
}

void elect_if_possible(Broker& broker, Partition& partition) {
  for (const bool unclean : {false, true}) {
    if (unclean && !partition.policy->unclean_election) break;
    for (const Replica& replica : partition.replicas) {
      if (broker.nodes.is_running(replica.node) && (replica.in_sync || unclean)) {
        elect(broker, partition, replica.node);
        return;
      }
    }
  }
  if (partition.leader != no_leader) change_leader(broker, partition, no_leader);
}

}  // namespace

Appended append_batch(Broker& broker, Partition& partition, protocol::Bytes batch,
                      const protocol::BatchHeader& header, Event&& producer) {
  Appended appended;
  appended.first = partition.log.append(std::move(batch), header, broker.clock.now_ms());
  appended.last = partition.log.end() - 1;
  broker.topics.log_changed(partition, appended.first);
  partition.producers.remember(partition.log.from(appended.first).front());
  if (!header.control) {
    producer.kind = EventKind::appended;
    producer.producer_id = header.producer_id;
    producer.first = appended.first;
    producer.last = appended.last;
    partition.name_in(producer);
    appended.event = broker.journal.add(std::move(producer));
  }
  replicate(broker, partition);
  return appended;
}

void trim_log(Broker& broker, Partition& partition, std::int64_t start, Event why) {
  if (start <= partition.log.start()) return;
  why.kind = EventKind::trimmed;
  why.first = partition.log.start();
  why.last = start - 1;
  broker.journal.add(partition.about(std::move(why)));
  partition.log.trim(start);
  broker.topics.log_changed(partition, partition.log.end());
  broker.topics.partition_changed(partition);
  partition.producers.forget_before(start);
  for (Replica& replica : partition.replicas) replica.end = std::max(replica.end, start);
  partition.changed.notify(broker.steps, Wake::changed);
}

void apply_retention(Broker& broker, Partition& partition, bool by_age) {
  const TopicPolicy& policy = *partition.policy;
  if (!policy.deletes) return;
  auto bytes_left = static_cast<std::int64_t>(partition.log.size_bytes());
  std::int64_t start = 0;
  for (const StoredBatch& batch : partition.log.from(0)) {
    bytes_left -= static_cast<std::int64_t>(batch.bytes.size());
    // Age counts from the append: producers' timestamps follow a clock that is not the cluster's.
    const bool old = by_age && policy.retention_ms >= 0 &&
                     broker.clock.now_ms() - batch.appended_at_ms > policy.retention_ms;
    const bool surplus = policy.retention_bytes >= 0 && bytes_left >= policy.retention_bytes;
    if (batch.last >= partition.high_watermark || !(old || surplus)) break;
    start = batch.last + 1;
  }
  trim_log(broker, partition, start, {.reason = Reason::retention});
}

void replicate(Broker& broker, Partition& partition) {
  if (partition.leader == no_leader) return;
  const std::int64_t end = partition.log.end();
  std::int64_t copied_by_all = end;
  bool joined = false;
  for (Replica& replica : partition.replicas) {
    const bool copies = broker.nodes.is_running(replica.node) && !replica.lagging &&
                        !waits_for_stage(partition, replica, Stage::caught_up);
    if (copies || replica.node == partition.leader) replica.end = end;
    if (copies && !replica.in_sync && !waits_for_stage(partition, replica, Stage::in_sync)) {
      replica.in_sync = joined = true;
    }
    if (replica.in_sync && replica.end < end) {
      copied_by_all = std::min(copied_by_all, replica.end);
      limit_lag(broker, partition, replica);
    } else {
      replica.lag_limit.cancel();
    }
  }
  if (joined) {
    record_replicas(broker, partition);
    partition.changed.notify(broker.steps, Wake::changed);
  }
  if (copied_by_all > partition.high_watermark && partition.has_enough_in_sync()) {
    partition.high_watermark = copied_by_all;
    partition.changed.notify(broker.steps, Wake::changed);
  }
  if (partition.reassignment) continue_reassignment(broker, partition.id);
}

void record_replicas(Broker& broker, const Partition& partition) {
  broker.topics.partition_changed(partition);
  const auto extra = std::make_shared<EventExtra>(
      EventExtra{.replicas = partition.replica_nodes(), .in_sync = partition.in_sync_nodes()});
  broker.journal.add(partition.about({.kind = EventKind::replicas_changed, .extra = extra}));
}

std::optional<int> next_leader(Broker& broker, const Partition& partition, bool unclean) {
  std::vector<int> nodes = partition.replica_nodes();
  std::rotate(nodes.begin(), std::ranges::find(nodes, partition.leader), nodes.end());
  for (const int node : nodes) {
    if (node != partition.leader && broker.nodes.is_running(node) &&
        (unclean || partition.replica_on(node)->in_sync)) {
      return node;
    }
  }
  return std::nullopt;
}

void elect(Broker& broker, Partition& partition, int node) {
  Replica& chosen = *partition.replica_on(node);
  truncate_log(broker, partition, chosen.end);
  chosen.lagging = false;
  if (!chosen.in_sync) {
    for (Replica& replica : partition.replicas) replica.in_sync = replica.node == node;
    record_replicas(broker, partition);
  }
  change_leader(broker, partition, node);
  replicate(broker, partition);
}

Refusal elect_preferred(Broker& broker, Partition& partition) {
  const Replica& preferred = partition.replicas.front();
  if (preferred.node == partition.leader) {
    return {ErrorCode::election_not_needed, "the preferred replica leads already"};
  }
  if (!preferred.in_sync || !broker.nodes.is_running(preferred.node)) {
    return {ErrorCode::preferred_leader_not_available, "the preferred replica is not in sync"};
  }
  elect(broker, partition, preferred.node);
  return {};
}

void on_node_stopped(Broker& broker, Partition& partition, int node) {
  Replica* replica = partition.replica_on(node);
  if (replica == nullptr) return;
  // The last in-sync replica stays so, which lets it lead again when it is back.
  if (replica->in_sync && partition.in_sync_nodes().size() > 1) {
    replica->in_sync = false;
    replica->lag_limit.cancel();
    record_replicas(broker, partition);
  }
  if (partition.leader == node) elect_if_possible(broker, partition);
  replicate(broker, partition);
  partition.changed.notify(broker.steps, Wake::changed);
}

void on_node_started(Broker& broker, Partition& partition) {
  if (partition.leader == no_leader) elect_if_possible(broker, partition);
  replicate(broker, partition);
}

}  // namespace mini_broker
