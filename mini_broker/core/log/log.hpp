#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/record_batch.hpp"

namespace mini_broker {

struct StoredBatch {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t max_timestamp = 0;
  std::int64_t appended_at_ms = 0;  // On the cluster clock.
  protocol::Bytes bytes;
  // When compaction first went over it. Such a batch may lack some of its offsets, or all.
  std::optional<std::int64_t> cleaned_at_ms;
};

struct EpochStart {
  int epoch = 0;
  std::int64_t start = 0;
};

struct EpochEnd {
  int epoch = -1;
  std::int64_t end = -1;
};

struct TimedOffset {
  std::int64_t offset = -1;
  std::int64_t timestamp = -1;
};

// The batches of one partition, as their producers sent them, and its leader epochs.
class Log {
 public:
  Log() = default;
  // As an earlier process left it.
  Log(std::int64_t start, std::int64_t end, std::vector<EpochStart> epochs,
      std::vector<StoredBatch> batches);

  [[nodiscard]] std::int64_t start() const { return start_; }
  [[nodiscard]] std::int64_t end() const { return end_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

  // The batch that holds this offset, or the first after it, and all later ones.
  [[nodiscard]] std::span<const StoredBatch> from(std::int64_t offset) const;

  // Writes the offsets and the epoch into the batch, and returns its first offset.
  std::int64_t append(protocol::Bytes batch, const protocol::BatchHeader& header,
                      std::int64_t now_ms);
  // Deletes the records before this offset.
  void trim(std::int64_t start);
  // Deletes the records from this offset on.
  void truncate(std::int64_t end);
  // Puts what compaction has left in place of the first `count` batches.
  void replace_front(std::size_t count, std::vector<StoredBatch> cleaned);

  [[nodiscard]] const std::vector<EpochStart>& epochs() const { return epochs_; }
  void begin_epoch(int epoch);
  // Where the largest epoch up to this one ended (KIP-320).
  [[nodiscard]] EpochEnd end_of_epoch(int epoch) const;
  [[nodiscard]] int epoch_at(std::int64_t offset) const;

  // Both look only below `limit`.
  [[nodiscard]] std::optional<TimedOffset> first_at_or_after(std::int64_t timestamp,
                                                             std::int64_t limit) const;
  [[nodiscard]] std::optional<TimedOffset> with_max_timestamp(std::int64_t limit) const;

 private:
  std::vector<StoredBatch> batches_;
  std::vector<EpochStart> epochs_{{0, 0}};
  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
  std::size_t size_bytes_ = 0;
};

}  // namespace mini_broker
