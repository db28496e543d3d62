#include "mini_broker/core/share/share_partition.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <mini_broker/actions.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {
namespace {

// Visits each longest run of offsets for which `key_of` gives the same.
template <class KeyOf, class Visit>
void each_run(std::int64_t first, std::int64_t last, const KeyOf& key_of, const Visit& visit) {
  while (first <= last) {
    const auto key = key_of(first);
    std::int64_t through = first;
    while (through < last && key_of(through + 1) == key) ++through;
    visit(first, through, key);
    first = through + 1;
  }
}

AcknowledgeType type_at(const protocol::AcknowledgementBatch& batch, std::int64_t offset) {
  const auto& types = batch.acknowledge_types;
  const auto place = static_cast<std::size_t>(types.size() == 1 ? 0 : offset - batch.first_offset);
  return static_cast<AcknowledgeType>(types[place]);
}

}  // namespace

SharePartition::SharePartition(Group& group, Partition& partition)
    : group_(group), partition_(partition), topic_id_(partition.topic_id) {
  reset();
}

void SharePartition::reset() {
  const CommittedOffset* start = group_.offsets.find(partition_.id);
  records_.reset();
  if (start != nullptr && start->offset >= 0) records_.emplace(start->offset);
  loaded_on_ = 0;
  leader_epoch_ = 0;
  partition_.changed.notify(group_.broker.steps, Wake::changed);
}

Refusal SharePartition::load(const Call& call) {
  if (is_loaded_on(call.origin.node)) return {};
  Broker& broker = group_.broker;
  if (!records_) {
    const std::string_view policy = broker.config.group_text(group_.id, "share.auto.offset.reset");
    Event event = event_about(call.event(EventKind::offset_reset), partition_.log.start(), -1, {});
    if (const auto age = reset_duration_ms(policy)) {
      const auto found =
          partition_.log.first_at_or_after(broker.clock.now_ms() - *age, partition_.high_watermark);
      if (!found) return {ErrorCode::offset_not_available, "no record is as young as that"};
      event.reason = Reason::by_duration;
      event.offset = found->offset;
    } else {
      event.reason = policy == "earliest" ? Reason::earliest : Reason::latest;
      event.offset = event.reason == Reason::earliest ? event.first : partition_.high_watermark;
    }
    records_.emplace(event.offset);
    broker.journal.add(std::move(event));
  }
  loaded_on_ = call.origin.node;
  leader_epoch_ = partition_.leader_epoch;
  return {};
}

bool SharePartition::is_loaded_on(int node) {
  if (loaded_on_ == 0) return false;
  // Two epochs on, another node has led in between.
  if (loaded_on_ != partition_.leader || partition_.leader_epoch > leader_epoch_ + 1) {
    unload(Reason::new_leader);
  } else {
    leader_epoch_ = partition_.leader_epoch;
  }
  return loaded_on_ == node;
}

void SharePartition::unload(Reason reason) {
  if (std::exchange(loaded_on_, 0) == 0) return;
  each_run(
      records_->start(), records_->end() - 1,
      [&](auto offset) { return records_->at(offset).lock; },
      [&](auto first, auto last, const auto& lock) {
        if (!lock) return;
        for (auto offset = first; offset <= last; ++offset) --records_->at(offset).deliveries;
        unlock(first, last, {.client = lock->client, .reason = reason});
      });
}

bool SharePartition::skip_missing(const Call& call) {
  const Log& log = partition_.log;
  const std::int64_t next = records_->next();
  if (next < log.start()) {
    Event event = event_about(call.event(EventKind::offset_reset, Reason::earliest), next, -1, {});
    event.offset = log.start();
    event.error = name_of(ErrorCode::offset_out_of_range);
    group_.broker.journal.add(std::move(event));
    records_->move_start(log.start());
    store();
    return true;
  }
  const auto batches = log.from(next);
  if (batches.empty() || batches.front().first <= next) return false;
  const std::int64_t resumes_at = batches.front().first;
  if (next == records_->start()) {
    records_->move_start(resumes_at);
  } else {
    records_->add_batch(resumes_at - 1);
    for (std::int64_t offset = next; offset < resumes_at; ++offset) {
      InFlight::Slot& slot = records_->at(offset);
      slot.finished = !slot.lock;
    }
  }
  store();
  return false;
}

std::shared_ptr<RecordLock> SharePartition::new_lock(const Call& call, const std::string& member_id,
                                                     std::int64_t first, std::int64_t last) {
  Broker& broker = group_.broker;
  auto lock = std::make_shared<RecordLock>(RecordLock{member_id, call.origin.client, first, last});
  const Millis duration{broker.config.group_number(group_.id, "share.record.lock.duration.ms")};
  lock->expiry = broker.clock.after(duration, [this, first, last, due = lock.get()] {
    release([due](const RecordLock& held) { return &held == due; }, Reason::lock_timeout, first,
            last);
  });
  return lock;
}

std::vector<RecordRun> SharePartition::acquire(const Call& call, const std::string& member_id,
                                               const Offer& offer, bool read_committed) {
  for (const std::int64_t last : offer.new_batch_ends) records_->add_batch(last);
  std::vector<RecordRun> acquired;
  bool any_aborted = false;
  for (const RecordRun& run : offer.runs) {
    for (const StoredBatch& batch : partition_.log.from(run.first)) {
      if (!read_committed || batch.first > run.last) break;
      // Markers go out, and the client reports them as gaps.
      if (!partition_.producers.hides(batch, true) || partition_.producers.hides(batch, false))
        continue;
      any_aborted = true;
      for (auto offset = std::max(batch.first, run.first); offset <= std::min(batch.last, run.last);
           ++offset) {
        records_->at(offset).finished = true;
      }
    }
    const auto lock = new_lock(call, member_id, run.first, run.last);
    each_run(
        run.first, run.last, [&](auto offset) { return records_->at(offset).finished; },
        [&](auto first, auto last, bool aborted) {
          if (aborted) return;
          acquired.push_back({first, last, run.deliveries});
          for (auto offset = first; offset <= last; ++offset) {
            records_->at(offset).lock = lock;
            records_->at(offset).deliveries = run.deliveries;
          }
        });
  }
  if (any_aborted) store();
  return acquired;
}

Refusal SharePartition::check(const std::string& member_id, Acknowledgements batches) const {
  const Broker& broker = group_.broker;
  std::int64_t unclaimed = records_->start();
  for (const auto& batch : batches) {
    if (batch.last_offset < records_->start()) continue;
    if (records_->start() == records_->end())
      return {ErrorCode::invalid_record_state, "no record is acquired"};
    if (batch.last_offset >= records_->end())
      return {ErrorCode::invalid_request, "the offsets go past the records that were acquired"};
    for (auto offset = std::max(batch.first_offset, records_->start()); offset <= batch.last_offset;
         ++offset) {
      const RecordLock* lock = lock_on(offset);
      if (offset < unclaimed || lock == nullptr || lock->member_id != member_id) {
        return {ErrorCode::invalid_record_state,
                fmt::format("the member holds no lock on record {}", offset)};
      }
      if (type_at(batch, offset) != AcknowledgeType::renew) {
        unclaimed = offset + 1;
      } else if (!broker.config.group_flag(group_.id, "share.renew.acknowledge.enable")) {
        return {ErrorCode::invalid_record_state, "share.renew.acknowledge.enable is false"};
      }
    }
  }
  return {};
}

void SharePartition::acknowledge(const Call& call, const std::string& member_id,
                                 Acknowledgements batches, Moment& finished) {
  for (const auto& batch : batches) {
    each_run(
        std::max(batch.first_offset, records_->start()), batch.last_offset,
        [&](auto offset) { return type_at(batch, offset); },
        [&](auto first, auto last, auto type) {
          apply(call, member_id, type, first, last, finished);
        });
  }
  store();
}

void SharePartition::apply(const Call& call, const std::string& member_id, AcknowledgeType type,
                           std::int64_t first, std::int64_t last, Moment& finished) {
  using enum AcknowledgeType;
  if (type == release) return unlock(first, last, call.event({}, Reason::by_member));
  const auto lock = type == renew ? new_lock(call, member_id, first, last) : nullptr;
  for (std::int64_t offset = first; offset <= last; ++offset) {
    records_->at(offset).lock = lock;
    records_->at(offset).finished = type != renew;
  }
  if (type == gap) return;
  Event event = event_about(call.event(EventKind::lock_renewed), first, last, member_id);
  if (type != renew) {
    event.kind = EventKind::acknowledged;
    event.reason = type == accept ? Reason::accepted : Reason::rejected;
    finished.cover(event);
  }
  group_.broker.journal.add(std::move(event));
}

void SharePartition::release(const std::function<bool(const RecordLock&)>& ends, Reason reason,
                             std::int64_t first, std::int64_t last) {
  if (!is_loaded_on(partition_.leader)) return;
  bool any = false;
  each_run(
      std::max(first, records_->start()), std::min(last, records_->end() - 1),
      [&](auto offset) { return records_->at(offset).lock; },
      [&](auto from, auto through, const auto& lock) {
        if (!lock || !ends(*lock)) return;
        any = true;
        unlock(from, through, {.client = lock->client, .reason = reason});
      });
  if (any) store();
}

void SharePartition::unlock(std::int64_t first, std::int64_t last, Event cause) {
  Broker& broker = group_.broker;
  const std::int64_t limit = broker.config.group_number(group_.id, "share.delivery.count.limit");
  const std::string member_id = records_->at(first).lock->member_id;
  each_run(
      first, last, [&](auto offset) { return records_->at(offset).deliveries; },
      [&](auto from, auto through, int deliveries) {
        const bool is_spent = deliveries >= limit;
        for (auto offset = from; offset <= through; ++offset) {
          records_->at(offset).lock.reset();
          records_->at(offset).finished = is_spent;
        }
        Event event = event_about(cause, from, through, member_id);
        event.kind = is_spent ? EventKind::delivery_limit_reached : EventKind::released;
        event.delivery_count = deliveries;
        broker.rules.raise(broker.rules.record(
            is_spent ? PointKind::delivery_limit_reached : PointKind::released, std::move(event)));
      });
  partition_.changed.notify(broker.steps, Wake::changed);
}

void SharePartition::store() {
  Broker& broker = group_.broker;
  const bool was_full = records_->end() - records_->start() >=
                        broker.config.group_number(group_.id, "share.partition.max.record.locks");
  records_->move_start();
  group_.offsets.move_share_start(
      partition_.id, {.offset = records_->start(), .committed_at_ms = broker.clock.now_ms()});
  if (was_full) partition_.changed.notify(broker.steps, Wake::changed);
}

Event SharePartition::event_about(Event base, std::int64_t first, std::int64_t last,
                                  const std::string& member_id) const {
  base.group = group_.id;
  base.first = first;
  base.last = last;
  if (const Member* member = group_.find_member(member_id)) group_.name_in(base, *member);
  return partition_.about(std::move(base));
}

const RecordLock* SharePartition::lock_on(std::int64_t offset) const {
  if (!records_ || offset < records_->start() || offset >= records_->end()) return nullptr;
  return records_->at(offset).lock.get();
}

std::int64_t SharePartition::count_finished() const {
  return records_ ? records_->count_finished() : 0;
}

std::vector<SharedRecords> SharePartition::snapshot() const {
  std::vector<SharedRecords> shown;
  if (!records_) return shown;
  const auto state_of = [&](auto offset) {
    const InFlight::Slot& slot = records_->at(offset);
    return std::tuple(slot.lock.get(), slot.finished ? 0 : slot.deliveries, slot.finished);
  };
  each_run(records_->start(), records_->end() - 1, state_of,
           [&](auto first, auto last, const auto& state) {
             const auto& [lock, deliveries, finished] = state;
             SharedRecords& entry = shown.emplace_back(
                 SharedRecords{partition_.id, first, last, deliveries, finished});
             if (lock == nullptr) return;
             const Member* member = group_.find_member(lock->member_id);
             entry.locked_by = member == nullptr ? lock->client : group_.name_of(*member);
           });
  return shown;
}

void SharePartition::restore(const SharedRecords& saved) {
  if (!records_ || saved.first != records_->end())
    refuse("the share state of group {} on {} has a hole", group_.id, partition_.id);
  records_->add_batch(saved.last);
  for (std::int64_t offset = saved.first; offset <= saved.last; ++offset) {
    records_->at(offset).deliveries = saved.delivery_count;
    records_->at(offset).finished = saved.finished;
  }
}

Blockers SharePartition::blockers() const {
  for (const SharedRecords& run : snapshot()) {
    if (!run.locked_by) continue;
    const Millis left = lock_on(run.first)->expiry.remaining().value_or(Millis{});
    return {{fmt::format("{} has not acknowledged {} of {} in group {}; its lock ends at "
                         "expire_locks or advance({}ms)",
                         *run.locked_by, describe_records(run.first, run.last), partition_.id,
                         group_.id, left.count()),
             advance(left)}};
  }
  return {};
}

}  // namespace mini_broker
