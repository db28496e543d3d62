// How a decided transaction reaches its partitions and groups.
#include <mini_broker/actions.hpp>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"
#include "mini_broker/core/transactions/transaction.hpp"

namespace mini_broker {

void write_marker(Broker& broker, Partition& partition, ProducerEpoch producer, bool commit,
                  int coordinator_epoch) {
  protocol::Bytes marker = protocol::build_marker(producer.id, producer.epoch, commit,
                                                  coordinator_epoch, broker.clock.now_ms());
  const protocol::BatchHeader header = protocol::read_batch_header(marker);
  append_batch(broker, partition, std::move(marker), header);
}

void Transaction::raise(Moment moment, const Requester& requester) {
  moment.call = requester.call;
  broker_.rules.raise(std::move(moment), requester.reply);
}

void Transaction::decide(bool commit, bool bumps_epoch, const Requester& requester) {
  move_to(commit ? TransactionState::prepare_commit : TransactionState::prepare_abort);
  limit_.cancel();
  marked_as_ = producer_;
  if (bumps_epoch) {
    ++marked_as_.epoch;
    next_epoch();
  }
  end_offsets(commit, requester);
  complete_if_marked(requester);
}

void Transaction::end_offsets(bool commit, const Requester& requester) {
  for (const std::string& group_id : std::exchange(groups_, {})) {
    Group* group = broker_.groups.find(group_id);
    if (group == nullptr) continue;
    const std::vector<StagedOffset> stored = group->offsets.end_transaction(marked_as_.id, commit);
    if (stored.empty()) continue;
    Moment moment(PointKind::committed, stored.front().event);
    for (std::size_t i = 1; i < stored.size(); ++i) moment.cover(stored[i].event);
    raise(std::move(moment), requester);
  }
}

// Whether the partition has the marker on all of its in-sync replicas.
bool Transaction::mark(Partition& partition, std::optional<Marker>& marker) {
  if (partition.leader == no_leader) return false;
  // A new leader may not have copied it.
  if (marker && partition.log.end_of_epoch(marker->leader_epoch).end <= marker->offset) {
    marker.reset();
  }
  if (!marker && partition.has_enough_in_sync()) {
    marker = {partition.log.end(), partition.leader_epoch};
    write_marker(broker_, partition, marked_as_, state_ == TransactionState::prepare_commit,
                 coordinator_epoch);
  }
  return marker && partition.high_watermark > marker->offset;
}

void Transaction::proceed() {
  if (is_completing() && is_coordinated()) complete_if_marked({});
}

void Transaction::complete_if_marked(const Requester& requester) {
  waker_ = std::make_shared<Waker>([this](Wake) { proceed(); });
  for (auto entry = partitions_.begin(); entry != partitions_.end();) {
    Partition* partition = broker_.topics.find(entry->first);
    if (partition == nullptr || mark(*partition, entry->second)) {
      entry = partitions_.erase(entry);
      note_change();
    } else {
      partition->changed.add(waker_);
      ++entry;
    }
  }
  if (!partitions_.empty()) return;

  const bool commit = state_ == TransactionState::prepare_commit;
  move_to(commit ? TransactionState::complete_commit : TransactionState::complete_abort);
  expire_when_idle();
  const EventKind kind = commit ? EventKind::transaction_committed : EventKind::transaction_aborted;
  const PointKind point =
      commit ? PointKind::transaction_committed : PointKind::transaction_aborted;
  raise(broker_.rules.record(point, event(kind, marked_as_)), requester);
}

std::optional<Blocker> Transaction::blocker() const {
  if (is_completing()) {
    return Blocker{fmt::format("transaction {} stays in {} until its marker is replicated on {}",
                               id, name_of(state_), list_of(partitions(), 10))};
  }
  if (state_ != TransactionState::ongoing) return std::nullopt;
  std::vector<std::string> held;
  for (const auto& [name, marker] : partitions_) {
    const Partition* partition = broker_.topics.find(name);
    const auto* written = partition == nullptr ? nullptr : partition->producers.find(producer_.id);
    if (written == nullptr || !written->open_since) continue;
    held.push_back(
        fmt::format("read_committed readers of {} at offset {}", name, *written->open_since));
  }
  for (const std::string& group : groups_) held.push_back("the offsets of group " + group);
  if (held.empty()) return std::nullopt;
  const Millis left = limit_.remaining().value_or(Millis{});
  return Blocker{fmt::format("transaction {} of {} is open and holds {}; unless its producer ends "
                             "it, only its timeout "
                             "does: advance({}ms)",
                             id, client_, list_of(held, 10), left.count()),
                 mini_broker::advance(left)};
}

}  // namespace mini_broker
