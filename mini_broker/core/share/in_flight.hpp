#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mini_broker/core/log/log.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// One member's claim on some records. Its timer stops when the last of them lets go of it.
struct RecordLock {
  std::string member_id;
  std::string client;
  // None of its records lies outside these.
  std::int64_t first = 0;
  std::int64_t last = -1;
  Timer expiry;
};

// Records next to each other that have been delivered equally often.
struct RecordRun {
  std::int64_t first = 0;
  std::int64_t last = -1;
  int deliveries = 0;
};

// How much one fetch may acquire of a partition.
struct AcquireLimits {
  std::int64_t max_records = 0;
  std::int64_t batch_size = 0;
  // Otherwise max_records is rounded up to whole batches.
  bool is_strict = false;
  std::int64_t max_in_flight = 0;
  int delivery_limit = 0;
};

// What a fetch would acquire, with the delivery counts that the records would then have.
struct Offer {
  std::vector<RecordRun> runs;
  // The last offset of each batch that comes into flight with it.
  std::vector<std::int64_t> new_batch_ends;
};

// The records of a share partition, from the first that is not finished to the last that a fetch
// has reached.
class InFlight {
 public:
  struct Slot {
    // Set while the record is acquired.
    std::shared_ptr<RecordLock> lock;
    int deliveries = 0;
    // Accepted, rejected or given up on.
    bool finished = false;
    // The records that were first acquired with it. Kafka hands these out again together.
    std::int64_t batch_first = 0;
    std::int64_t batch_last = 0;

    [[nodiscard]] bool is_available() const { return !finished && !lock; }
  };

  explicit InFlight(std::int64_t start) : start_(start) {}

  [[nodiscard]] std::int64_t start() const { return start_; }
  [[nodiscard]] std::int64_t end() const { return start_ + std::ssize(slots_); }
  [[nodiscard]] Slot& at(std::int64_t offset) { return slots_.at(place_of(offset)); }
  [[nodiscard]] const Slot& at(std::int64_t offset) const { return slots_.at(place_of(offset)); }
  // The first record that is available again, else `end`.
  [[nodiscard]] std::int64_t next() const;
  [[nodiscard]] std::int64_t count_finished() const;

  // `batches` are those of the log from `next` on, and no record past `last` may go out.
  [[nodiscard]] Offer offer(std::span<const StoredBatch> batches, std::int64_t last,
                            const AcquireLimits& limits) const;

  // Adds the records up to this one, as available.
  void add_batch(std::int64_t last);
  // Drops all before this offset, and then the finished records at the front.
  void move_start(std::int64_t least = 0);

 private:
  [[nodiscard]] std::size_t place_of(std::int64_t offset) const {
    return static_cast<std::size_t>(offset - start_);
  }
  [[nodiscard]] int most_deliveries(std::int64_t first, std::int64_t last) const;
  // For the records of one batch. Returns how many it has added.
  std::int64_t offer_again(std::int64_t first, std::int64_t last, const AcquireLimits& limits,
                           Offer& offer) const;
  void offer_new(std::span<const StoredBatch> batches, std::int64_t last,
                 const AcquireLimits& limits, Offer& offer) const;

  std::int64_t start_;
  std::deque<Slot> slots_;
};

}  // namespace mini_broker
