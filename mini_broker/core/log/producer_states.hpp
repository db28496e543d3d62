#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/log/log.hpp"
#include "protocol/record_batch.hpp"

namespace mini_broker {

// What one partition remembers of its idempotent producers and their transactions.
class ProducerStates {
 public:
  struct Written {
    std::int32_t first_sequence = 0;
    std::int32_t last_sequence = 0;
    std::int64_t first_offset = 0;
    std::int64_t last_offset = 0;
    std::int64_t timestamp = 0;
  };
  struct State {
    std::int16_t epoch = -1;
    std::vector<Written> recent;  // The last five batches of this epoch.
    std::int64_t last_timestamp = -1;
    // On the cluster clock. For a recalled write, only its timestamp is known.
    std::int64_t last_append_ms = 0;
    std::int32_t coordinator_epoch = -1;
    std::optional<std::int64_t> open_since;  // The first offset of a transaction with no marker.
  };
  // A transaction that has records and a marker here.
  struct Ended {
    std::int64_t producer_id = 0;
    std::int64_t first = 0;
    std::int64_t marker = 0;
    // No transaction that ends later has a record below this.
    std::int64_t decided_below = 0;
    bool aborted = false;
  };

  // The earlier write that this batch repeats, if any.
  [[nodiscard]] std::optional<Written> duplicate_of(const protocol::BatchHeader& batch) const;
  [[nodiscard]] Refusal check(const protocol::BatchHeader& batch,
                              bool second_protocol = false) const;
  // A transaction's first write here has been put to its coordinator. If that refuses, no later
  // batch may overtake the retry. On the second protocol, a new producer must also start from 0.
  void note_first_write(const protocol::BatchHeader& batch, bool second_protocol);
  void remember(const StoredBatch& stored);
  // For a write that was trimmed before a restart. These come first, in order.
  void recall(std::int64_t producer_id, std::int16_t epoch, const Written& written);
  // Likewise for a transaction that began in what was trimmed.
  void recall_transaction(std::int64_t producer_id, std::int64_t first);
  // After the log has lost its tail.
  void rebuild(const Log& log);
  // After the log has lost its head.
  void forget_before(std::int64_t start);
  // Forgets those with no later append and no open transaction. Says whether there were any.
  bool forget_idle_since(std::int64_t time_ms);

  [[nodiscard]] const std::map<std::int64_t, State>& all() const { return states_; }
  [[nodiscard]] const State* find(std::int64_t producer_id) const;
  // The producer of each open transaction, by its first offset.
  [[nodiscard]] const std::map<std::int64_t, std::int64_t>& open() const { return open_; }

  // As `open`, for those that began below `start` and have no marker there.
  [[nodiscard]] std::map<std::int64_t, std::int64_t> open_at(std::int64_t start) const;

  // The first offset of a transaction that has no marker below `end`, else `end`.
  [[nodiscard]] std::int64_t first_undecided(std::int64_t end) const;
  // The aborted transactions that overlap these offsets, in the order of their markers.
  [[nodiscard]] std::vector<Ended> aborted_within(std::int64_t first, std::int64_t last) const;
  // Whether the batch is a marker or, with `read_committed`, part of an aborted transaction.
  [[nodiscard]] bool hides(const StoredBatch& batch, bool read_committed) const;

 private:
  struct FirstWrite {
    std::int16_t epoch = -1;
    std::int32_t lowest_sequence = 0;
    bool second_protocol = false;
  };

  [[nodiscard]] Refusal check_first_write(const protocol::BatchHeader& batch,
                                          bool second_protocol) const;
  void remember_marker(const StoredBatch& stored, std::int64_t producer_id, State& state);
  template <class Visit>
  void each_ended_within(std::int64_t first, std::int64_t last, const Visit& visit) const;

  std::map<std::int64_t, State> states_;
  std::map<std::int64_t, std::int64_t> open_;
  std::vector<Ended> ended_;
  std::map<std::int64_t, FirstWrite> first_writes_;
};

}  // namespace mini_broker
