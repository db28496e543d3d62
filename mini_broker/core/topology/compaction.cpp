#include "mini_broker/core/topology/compaction.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>
#include <unordered_set>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

// Sees the batches from the newest to the oldest.
class Cleaner {
 public:
  Cleaner(const Partition& partition, std::int64_t now_ms)
      : partition_(partition), now_ms_(now_ms) {}

  // What is left of the batch, if anything.
  std::optional<StoredBatch> clean(StoredBatch batch) {
    const protocol::BatchHeader header = protocol::read_batch_header(batch.bytes);
    const bool ends_range = std::exchange(first_seen_, false);
    if (header.control) return batch;
    // Consumers get past the range by its last batch, and a producer's sequence lives in its own.
    const bool ends_producer =
        header.producer_id >= 0 && producers_.insert(header.producer_id).second;

    const std::vector<protocol::Record> kept = surviving(batch);
    if (kept.empty() && !ends_range && !ends_producer) return std::nullopt;
    if (!batch.cleaned_at_ms) batch.cleaned_at_ms = now_ms_;
    if (std::ssize(kept) != header.record_count) {
      batch.bytes = protocol::build_batch(header, kept);
      batch.max_timestamp = protocol::read_batch_header(batch.bytes).max_timestamp;
    }
    return batch;
  }

  // The first and last offset of each run of records that has gone, in order.
  [[nodiscard]] const auto& removed() const { return removed_; }

 private:
  std::vector<protocol::Record> surviving(const StoredBatch& batch) {
    const bool aborted = partition_.producers.hides(batch, /*read_committed=*/true);
    const bool drops_tombstones =
        batch.cleaned_at_ms &&
        now_ms_ - *batch.cleaned_at_ms >= partition_.policy->tombstone_retention_ms;
    std::vector<protocol::Record> records = protocol::read_records(batch.bytes);
    std::vector<protocol::Record> kept;
    for (; !records.empty(); records.pop_back()) {
      protocol::Record& record = records.back();
      const bool latest = !aborted && record.key && keys_.insert(*record.key).second;
      if (latest && (record.value || !drops_tombstones)) {
        kept.push_back(std::move(record));
      } else if (!removed_.empty() && removed_.front().first == record.offset + 1) {
        removed_.front().first = record.offset;
      } else {
        removed_.push_front({record.offset, record.offset});
      }
    }
    std::ranges::reverse(kept);
    return kept;
  }

  const Partition& partition_;
  std::int64_t now_ms_;
  bool first_seen_ = true;
  std::unordered_set<std::string> keys_;
  std::set<std::int64_t> producers_;
  std::deque<std::pair<std::int64_t, std::int64_t>> removed_;
};

using Batches = std::span<const StoredBatch>;

// A setting may mean "never", and times are added up.
std::int64_t within_a_century(std::int64_t ms) {
  return std::min<std::int64_t>(ms, 100LL * 365 * 86'400'000);
}

// The first batches that are neither too young, nor part of an open transaction or unreplicated.
Batches cleanable_in(Batches batches, const Partition& partition, std::int64_t now_ms) {
  const std::int64_t limit = partition.visible_end(/*read_committed=*/true);
  return {batches.begin(), std::ranges::find_if(batches, [&](const StoredBatch& batch) {
            return batch.last >= limit ||
                   now_ms - batch.appended_at_ms < partition.policy->min_compaction_lag_ms;
          })};
}

// From the first batch of records that no pass has seen.
Batches dirty_in(Batches all) {
  std::size_t first = all.size();
  while (first > 0 && !all[first - 1].cleaned_at_ms) --first;
  while (first < all.size() && protocol::read_batch_header(all[first].bytes).control) ++first;
  return all.subspan(first);
}

double bytes_in(Batches batches) {
  double bytes = 0;
  for (const StoredBatch& batch : batches) bytes += static_cast<double>(batch.bytes.size());
  return bytes;
}

// Where the last segment starts, if the first one starts with the first batch.
std::size_t last_segment_in(Batches batches, std::int64_t roll_ms, std::int64_t most_bytes) {
  std::size_t start = 0;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    const auto size = static_cast<std::int64_t>(batches[i].bytes.size());
    bytes += size;
    if (bytes <= most_bytes && batches[i].appended_at_ms - batches[start].appended_at_ms < roll_ms)
      continue;
    start = i;
    bytes = size;
  }
  return start;
}

Millis cleaner_backoff(const Partition& partition) {
  return Millis{std::max<std::int64_t>(within_a_century(partition.policy->cleaner_backoff_ms), 1)};
}

void look_again_after(Broker& broker, Partition& partition, Millis delay) {
  partition.cleaning =
      broker.clock.after(delay, [&broker, &partition] { compact_if_due(broker, partition); });
}

// `cleanable` is the start of the log.
void clean_front(Broker& broker, Partition& partition, Batches cleanable) {
  if (cleanable.empty()) return;

  Cleaner cleaner(partition, broker.clock.now_ms());
  std::vector<StoredBatch> cleaned;
  for (std::size_t i = cleanable.size(); i-- > 0;) {
    if (auto left = cleaner.clean(cleanable[i])) cleaned.push_back(std::move(*left));
  }
  std::ranges::reverse(cleaned);
  partition.log.replace_front(cleanable.size(), std::move(cleaned));
  broker.topics.log_changed(partition, 0);
  for (const auto& [first, last] : cleaner.removed()) {
    broker.journal.add(
        partition.about({.kind = EventKind::compacted, .first = first, .last = last}));
  }
}

}  // namespace

void compact_log(Broker& broker, Partition& partition) {
  clean_front(broker, partition,
              cleanable_in(partition.log.from(0), partition, broker.clock.now_ms()));
}

void compact_if_due(Broker& broker, Partition& partition) {
  const TopicPolicy& policy = *partition.policy;
  if (!policy.compacts || !broker.config.flag("log.cleaner.enable")) return;
  const Batches all = partition.log.from(0);
  const Batches dirty = dirty_in(all);
  if (dirty.empty()) return;

  const std::int64_t now_ms = broker.clock.now_ms();
  const std::int64_t max_lag_ms = within_a_century(policy.max_compaction_lag_ms);
  const std::int64_t roll_ms = std::min(policy.segment_ms, max_lag_ms);
  const std::size_t last_segment = last_segment_in(dirty, roll_ms, policy.segment_bytes);
  const std::int64_t rolls_at = dirty[last_segment].appended_at_ms + roll_ms;
  const std::int64_t overdue_at = dirty.front().appended_at_ms + max_lag_ms;
  const Batches closed = now_ms >= rolls_at ? dirty : dirty.first(last_segment);
  const Batches ready = cleanable_in(closed, partition, now_ms);
  const Batches front = all.first(all.size() - dirty.size() + ready.size());
  if (!ready.empty() &&
      (now_ms >= overdue_at || bytes_in(ready) > policy.min_dirty_ratio * bytes_in(front))) {
    return clean_front(broker, partition, front);
  }

  std::set<std::int64_t> times{rolls_at};
  if (max_lag_ms == policy.max_compaction_lag_ms) times.insert(overdue_at);
  if (ready.size() < closed.size())
    times.insert(closed[ready.size()].appended_at_ms +
                 within_a_century(policy.min_compaction_lag_ms));
  if (const auto next = times.upper_bound(now_ms); next != times.end())
    look_again_after(broker, partition,
                     std::max(Millis{*next - now_ms}, cleaner_backoff(partition)));
}

void wake_cleaner(Broker& broker, Partition& partition) {
  const Millis backoff = cleaner_backoff(partition);
  if (partition.cleaning.remaining().value_or(Millis::max()) > backoff)
    look_again_after(broker, partition, backoff);
}

}  // namespace mini_broker
