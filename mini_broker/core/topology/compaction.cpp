#include "mini_broker/core/topology/compaction.hpp"

#include <algorithm>
#include <deque>
#include <set>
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

}  // namespace

void compact_log(Broker& broker, Partition& partition) {
  const std::int64_t now_ms = broker.clock.now_ms();
  const std::int64_t limit = partition.visible_end(/*read_committed=*/true);
  const std::span<const StoredBatch> all = partition.log.from(0);
  const std::span<const StoredBatch> cleanable(
      all.begin(), std::ranges::find_if(all, [&](const StoredBatch& batch) {
        return batch.last >= limit ||
               now_ms - batch.appended_at_ms < partition.policy->min_compaction_lag_ms;
      }));
  if (cleanable.empty()) return;

  Cleaner cleaner(partition, now_ms);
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

}  // namespace mini_broker
