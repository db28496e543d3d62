#include "mini_broker/core/log/log.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace mini_broker {

Log::Log(std::int64_t start, std::int64_t end, std::vector<EpochStart> epochs,
         std::vector<StoredBatch> batches)
    : epochs_(std::move(epochs)), start_(start), end_(end) {
  replace_front(0, std::move(batches));
}

std::span<const StoredBatch> Log::from(std::int64_t offset) const {
  if (offset >= end_) return {};
  // Appends, and consumers that keep up, want the last one.
  if (!batches_.empty() && batches_.back().first == offset) return {&batches_.back(), 1};
  return {std::ranges::lower_bound(batches_, offset, {}, &StoredBatch::last), batches_.end()};
}

std::int64_t Log::append(protocol::Bytes batch, const protocol::BatchHeader& header,
                         std::int64_t now_ms) {
  const std::int64_t first = end_;
  protocol::stamp_batch(batch, first, epochs_.back().epoch);
  end_ += std::int64_t{header.last_offset_delta} + 1;
  size_bytes_ += batch.size();
  batches_.push_back({first, end_ - 1, header.max_timestamp, now_ms, std::move(batch)});
  return first;
}

void Log::trim(std::int64_t start) {
  start_ = std::clamp(start, start_, end_);
  const auto kept = std::ranges::lower_bound(batches_, start_, {}, &StoredBatch::last);
  for (auto gone = batches_.begin(); gone != kept; ++gone) size_bytes_ -= gone->bytes.size();
  batches_.erase(batches_.begin(), kept);
  while (epochs_.size() > 1 && epochs_[1].start <= start_) epochs_.erase(epochs_.begin());
  epochs_.front().start = start_;
}

void Log::truncate(std::int64_t end) {
  end_ = std::clamp(end, start_, end_);
  while (!batches_.empty() && batches_.back().last >= end_) {
    StoredBatch& batch = batches_.back();
    size_bytes_ -= batch.bytes.size();
    if (batch.first >= end_ || start_ == end_) {
      batches_.pop_back();
      continue;
    }
    batch.last = end_ - 1;
    batch.bytes = protocol::cut_batch(batch.bytes, batch.last);
    batch.max_timestamp = protocol::read_batch_header(batch.bytes).max_timestamp;
    size_bytes_ += batch.bytes.size();
  }
  while (epochs_.size() > 1 && epochs_.back().start >= end_) epochs_.pop_back();
}

void Log::replace_front(std::size_t count, std::vector<StoredBatch> cleaned) {
  std::ranges::move(std::span(batches_).subspan(count), std::back_inserter(cleaned));
  batches_ = std::move(cleaned);
  size_bytes_ = 0;
  for (const StoredBatch& batch : batches_) size_bytes_ += batch.bytes.size();
}

void Log::begin_epoch(int epoch) {
  // An epoch in which nothing was written leaves no entry.
  if (epochs_.back().start == end_) epochs_.pop_back();
  epochs_.push_back({epoch, end_});
}

EpochEnd Log::end_of_epoch(int epoch) const {
  if (epoch == epochs_.back().epoch) return {epoch, end_};
  const auto next = std::ranges::upper_bound(epochs_, epoch, {}, &EpochStart::epoch);
  if (epoch < 0 || next == epochs_.end()) return {};
  return {next == epochs_.begin() ? epoch : std::prev(next)->epoch, next->start};
}

int Log::epoch_at(std::int64_t offset) const {
  const auto next = std::ranges::upper_bound(epochs_, offset, {}, &EpochStart::start);
  return next == epochs_.begin() ? -1 : std::prev(next)->epoch;
}

std::optional<TimedOffset> Log::first_at_or_after(std::int64_t timestamp,
                                                  std::int64_t limit) const {
  for (const StoredBatch& batch : batches_) {
    if (batch.first >= limit) break;
    if (batch.max_timestamp < timestamp) continue;
    for (const auto& record : protocol::read_records(batch.bytes)) {
      if (record.offset >= start_ && record.offset < limit && record.timestamp >= timestamp) {
        return TimedOffset{record.offset, record.timestamp};
      }
    }
  }
  return std::nullopt;
}

std::optional<TimedOffset> Log::with_max_timestamp(std::int64_t limit) const {
  std::int64_t greatest = -1;
  for (const StoredBatch& batch : batches_) {
    if (batch.first >= limit) break;
    if (batch.max_timestamp <= greatest) continue;
    if (batch.first >= start_ && batch.last < limit) {
      greatest = batch.max_timestamp;
      continue;
    }
    for (const auto& record : protocol::read_records(batch.bytes)) {
      if (record.offset >= start_ && record.offset < limit) {
        greatest = std::max(greatest, record.timestamp);
      }
    }
  }
  return first_at_or_after(greatest, limit);
}

}  // namespace mini_broker
