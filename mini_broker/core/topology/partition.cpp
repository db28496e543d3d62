#include "mini_broker/core/topology/partition.hpp"

#include <algorithm>
#include <iterator>

namespace mini_broker {

Event Partition::about(Event event) const {
  name_in(event);
  return event;
}

void Partition::name_in(Event& event) const {
  event.topic = id.topic;
  event.partition = id.partition;
  event.topic_id = topic_id;
}

Replica* Partition::replica_on(int node) {
  const auto found = std::ranges::find(replicas, node, &Replica::node);
  return found == replicas.end() ? nullptr : &*found;
}

const Replica* Partition::replica_on(int node) const {
  const auto found = std::ranges::find(replicas, node, &Replica::node);
  return found == replicas.end() ? nullptr : &*found;
}

std::vector<int> Partition::replica_nodes() const {
  std::vector<int> nodes;
  nodes.reserve(replicas.size());
  for (const Replica& replica : replicas) nodes.push_back(replica.node);
  return nodes;
}

std::vector<int> Partition::in_sync_nodes() const {
  std::vector<int> nodes;
  for (const Replica& replica : replicas) {
    if (replica.in_sync) nodes.push_back(replica.node);
  }
  return nodes;
}

int Partition::replication_factor() const {
  return static_cast<int>(reassignment ? reassignment->target.size() : replicas.size());
}

bool Partition::has_enough_in_sync() const {
  // Kafka caps the setting at the replication factor.
  return std::ranges::count(replicas, true, &Replica::in_sync) >=
         std::min<std::int64_t>(policy->min_in_sync, std::ssize(replicas));
}

std::int64_t Partition::visible_end(bool read_committed) const {
  if (!read_committed) return high_watermark;
  return std::min(high_watermark, std::max(log.start(), producers.first_undecided(high_watermark)));
}

std::int64_t Partition::first_shown_from(std::int64_t offset, bool read_committed) const {
  for (const StoredBatch& batch : log.from(offset)) {
    if (producers.hides(batch, read_committed)) continue;
    if (!batch.cleaned_at_ms) return std::max(offset, batch.first);
    for (const auto& record : protocol::read_records(batch.bytes)) {
      if (record.offset >= offset) return record.offset;
    }
  }
  return std::max(offset, log.end());
}

std::optional<std::int64_t> Partition::last_shown() const {
  const auto batches = log.from(log.start());
  for (std::size_t i = batches.size(); i-- > 0;) {
    const StoredBatch& batch = batches[i];
    if (producers.hides(batch, true)) continue;
    if (!batch.cleaned_at_ms) return batch.last;
    const auto records = protocol::read_records(batch.bytes);
    if (!records.empty() && records.back().offset >= log.start()) return records.back().offset;
  }
  return std::nullopt;
}

ErrorCode Partition::check_access(int node, int epoch, bool any_replica) const {
  if (replica_on(node) == nullptr) return ErrorCode::not_leader_or_follower;
  if (epoch != -1 && epoch < leader_epoch) return ErrorCode::fenced_leader_epoch;
  if (epoch > leader_epoch) return ErrorCode::unknown_leader_epoch;
  return any_replica || node == leader ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

}  // namespace mini_broker
