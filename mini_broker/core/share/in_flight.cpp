#include "mini_broker/core/share/in_flight.hpp"

#include <algorithm>
#include <iterator>

namespace mini_broker {
namespace {

// From this many deliveries on, Kafka hands records out in ever smaller portions, so that one that
// kills its consumer takes few others with it.
int deliveries_before_throttling(const AcquireLimits& limits) {
  return std::max(2, (limits.delivery_limit + 1) / 2);
}

}  // namespace

std::int64_t InFlight::next() const {
  return start_ + (std::ranges::find_if(slots_, &Slot::is_available) - slots_.begin());
}

std::int64_t InFlight::count_finished() const {
  return std::ranges::count_if(slots_, &Slot::finished);
}

int InFlight::most_deliveries(std::int64_t first, std::int64_t last) const {
  int most = 0;
  for (std::int64_t offset = first; offset <= last; ++offset) {
    if (const Slot& slot = at(offset); slot.is_available()) most = std::max(most, slot.deliveries);
  }
  return most;
}

Offer InFlight::offer(std::span<const StoredBatch> batches, std::int64_t last,
                      const AcquireLimits& limits) const {
  Offer offer;
  std::int64_t first = next();
  AcquireLimits left = limits;
  if (const std::int64_t room = limits.max_in_flight - std::ssize(slots_); room > 0) {
    left.max_records = std::min(left.max_records, room);
  } else {
    last = std::min(last, end() - 1);
  }
  while (first < end() && first <= last && left.max_records > 0) {
    const std::int64_t through = std::min(at(first).batch_last, last);
    const bool throttled = most_deliveries(first, through) >= deliveries_before_throttling(limits);
    if (throttled && !offer.runs.empty()) return offer;
    left.max_records -= offer_again(first, through, left, offer);
    if (throttled) return offer;
    first = through + 1;
  }
  if (left.max_records > 0 && end() <= last) offer_new(batches, last, left, offer);
  return offer;
}

std::int64_t InFlight::offer_again(std::int64_t first, std::int64_t last,
                                   const AcquireLimits& limits, Offer& offer) const {
  const int threshold = deliveries_before_throttling(limits);
  std::int64_t portion = 0;
  std::int64_t count = 0;
  for (std::int64_t offset = first; offset <= last; ++offset) {
    const Slot& slot = at(offset);
    if (!slot.is_available()) continue;
    const int deliveries = slot.deliveries + 1;
    // A record goes alone on its last attempt.
    const bool is_last_attempt = limits.delivery_limit > 2 && deliveries == limits.delivery_limit;
    if (is_last_attempt && count > 0) break;
    if (portion == 0 && slot.deliveries >= threshold) {
      const int halvings = std::min(deliveries - threshold, 62);
      portion = std::max<std::int64_t>(1, (slot.batch_last - slot.batch_first + 1) >> halvings);
    }
    if (count > 0 && offer.runs.back().last + 1 == offset &&
        offer.runs.back().deliveries == deliveries) {
      offer.runs.back().last = offset;
    } else {
      offer.runs.push_back({offset, offset, deliveries});
    }
    ++count;
    if (is_last_attempt || count == portion || (limits.is_strict && count == limits.max_records))
      break;
  }
  return count;
}

void InFlight::offer_new(std::span<const StoredBatch> batches, std::int64_t last,
                         const AcquireLimits& limits, Offer& offer) const {
  std::int64_t first = end();
  const std::int64_t enough = first + limits.max_records - 1;
  if (enough < last) {
    const auto holder = std::ranges::lower_bound(batches, enough, {}, &StoredBatch::last);
    const bool holds = holder != batches.end() && holder->first <= enough;
    last = holds ? std::min(last, holder->last) : enough;
  }
  if (!limits.is_strict && last - first >= limits.batch_size) {
    for (const StoredBatch& batch : batches) {
      if (batch.first > last) break;
      if (batch.first - first < std::max<std::int64_t>(limits.batch_size, 1)) continue;
      offer.runs.push_back({first, batch.first - 1, 1});
      offer.new_batch_ends.push_back(batch.first - 1);
      first = batch.first;
    }
  }
  offer.runs.push_back({first, limits.is_strict ? std::min(last, enough) : last, 1});
  offer.new_batch_ends.push_back(last);
}

void InFlight::add_batch(std::int64_t last) {
  const Slot slot{.batch_first = end(), .batch_last = last};
  while (end() <= last) slots_.push_back(slot);
}

void InFlight::move_start(std::int64_t least) {
  for (; !slots_.empty() && (start_ < least || slots_.front().finished); ++start_)
    slots_.pop_front();
  start_ = std::max(start_, least);
}

}  // namespace mini_broker
