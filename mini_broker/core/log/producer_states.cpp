#include "mini_broker/core/log/producer_states.hpp"

#include <algorithm>
#include <utility>

namespace mini_broker {
namespace {

// Sequence numbers wrap to 0 after the largest int32.
std::int32_t sequence_after(std::int32_t sequence, std::int32_t steps) {
  return static_cast<std::int32_t>((std::int64_t{sequence} + steps) % (std::int64_t{1} << 31));
}

}  // namespace

std::optional<ProducerStates::Written> ProducerStates::duplicate_of(
    const protocol::BatchHeader& batch) const {
  const auto found = states_.find(batch.producer_id);
  if (found == states_.end() || found->second.epoch != batch.producer_epoch) return std::nullopt;
  const auto last = sequence_after(batch.base_sequence, batch.last_offset_delta);
  for (const Written& written : found->second.recent) {
    if (written.first_sequence == batch.base_sequence && written.last_sequence == last) {
      return written;
    }
  }
  return std::nullopt;
}

void ProducerStates::note_first_write(const protocol::BatchHeader& batch, bool second_protocol) {
  const State* known = find(batch.producer_id);
  if (known != nullptr && batch.producer_epoch < known->epoch) return;
  // Producers that are refused and never come back would otherwise pile up.
  constexpr std::size_t most_kept = 10'000;
  if (first_writes_.size() > most_kept) first_writes_.erase(first_writes_.begin());
  const FirstWrite fresh{batch.producer_epoch, batch.base_sequence, second_protocol};
  FirstWrite& first = first_writes_.try_emplace(batch.producer_id, fresh).first->second;
  if (fresh.epoch > first.epoch ||
      (fresh.epoch == first.epoch && fresh.lowest_sequence < first.lowest_sequence)) {
    first.epoch = fresh.epoch;
    first.lowest_sequence = fresh.lowest_sequence;
  }
}

Refusal ProducerStates::check_first_write(const protocol::BatchHeader& batch,
                                          bool second_protocol) const {
  const State* known = find(batch.producer_id);
  if (!batch.transactional || (known != nullptr && batch.producer_epoch < known->epoch)) return {};
  const auto found = first_writes_.find(batch.producer_id);
  const FirstWrite first =
      found == first_writes_.end()
          ? FirstWrite{batch.producer_epoch, batch.base_sequence, second_protocol}
          : found->second;
  const bool is_new = first.second_protocol && known == nullptr;
  const std::int32_t highest = is_new ? 0 : first.lowest_sequence;
  if (batch.base_sequence <= highest) return {};
  return {ErrorCode::out_of_order_sequence_number,
          fmt::format("producer {} sent sequence {}, but its transaction starts here with {}",
                      batch.producer_id, batch.base_sequence, highest)};
}

Refusal ProducerStates::check(const protocol::BatchHeader& batch, bool second_protocol) const {
  if (Refusal refusal = check_first_write(batch, second_protocol)) return refusal;
  const auto found = states_.find(batch.producer_id);
  if (found == states_.end()) return {};
  const State& state = found->second;
  if (batch.producer_epoch < state.epoch) {
    return {ErrorCode::invalid_producer_epoch,
            fmt::format("producer {} has epoch {}, but epoch {} has written here",
                        batch.producer_id, batch.producer_epoch, state.epoch)};
  }
  if (state.open_since && !batch.transactional) {
    return {ErrorCode::invalid_txn_state,
            fmt::format("producer {} has a transaction open here", batch.producer_id)};
  }
  const bool continues = batch.producer_epoch == state.epoch && !state.recent.empty();
  const std::int32_t expected =
      continues ? sequence_after(state.recent.back().last_sequence, 1) : 0;
  if (batch.base_sequence != expected) {
    return {ErrorCode::out_of_order_sequence_number,
            fmt::format("producer {} sent sequence {}, but {} is next", batch.producer_id,
                        batch.base_sequence, expected)};
  }
  return {};
}

void ProducerStates::remember(const StoredBatch& stored) {
  constexpr std::size_t batches_kept = 5;
  const protocol::BatchHeader batch = protocol::read_batch_header(stored.bytes);
  if (batch.producer_id < 0) return;
  if (batch.transactional) first_writes_.erase(batch.producer_id);
  State& state = states_[batch.producer_id];
  if (batch.producer_epoch > state.epoch) {
    state.recent.clear();
    state.epoch = batch.producer_epoch;
  }
  state.last_timestamp = stored.max_timestamp;
  state.last_append_ms = stored.appended_at_ms;
  if (batch.control) return remember_marker(stored, batch.producer_id, state);
  if (batch.transactional && !state.open_since) {
    state.open_since = stored.first;
    open_[stored.first] = batch.producer_id;
  }
  if (state.recent.size() == batches_kept) state.recent.erase(state.recent.begin());
  state.recent.push_back({batch.base_sequence,
                          sequence_after(batch.base_sequence, batch.last_offset_delta),
                          stored.first, stored.last, stored.max_timestamp});
}

void ProducerStates::recall(std::int64_t producer_id, std::int16_t epoch, const Written& written) {
  State& state = states_[producer_id];
  state.epoch = epoch;
  state.last_timestamp = state.last_append_ms = written.timestamp;
  state.recent.push_back(written);
}

void ProducerStates::recall_transaction(std::int64_t producer_id, std::int64_t first) {
  states_[producer_id].open_since = first;
  open_[first] = producer_id;
}

void ProducerStates::remember_marker(const StoredBatch& stored, std::int64_t producer_id,
                                     State& state) {
  // Compaction leaves an empty batch of a marker whose records are gone.
  const auto marker = protocol::read_marker(stored.bytes);
  if (marker) state.coordinator_epoch = marker->coordinator_epoch;
  if (!state.open_since) return;
  const std::int64_t first = *std::exchange(state.open_since, std::nullopt);
  open_.erase(first);
  ended_.push_back({producer_id, first, stored.first,
                    open_.empty() ? stored.first + 1 : open_.begin()->first,
                    marker && !marker->commit});
}

void ProducerStates::rebuild(const Log& log) {
  const ProducerStates before = std::exchange(*this, {});
  for (const auto& [producer_id, state] : before.states_) {
    for (const Written& written : state.recent) {
      if (written.last_offset >= log.start()) continue;
      recall(producer_id, state.epoch, written);
      states_.at(producer_id).last_append_ms = state.last_append_ms;
    }
  }
  for (const auto& [first, producer_id] : before.open_at(log.start()))
    recall_transaction(producer_id, first);
  for (const StoredBatch& batch : log.from(0)) remember(batch);
}

void ProducerStates::forget_before(std::int64_t start) {
  ended_.erase(ended_.begin(), std::ranges::lower_bound(ended_, start, {}, &Ended::marker));
}

bool ProducerStates::forget_idle_since(std::int64_t time_ms) {
  const auto is_idle = [&](const auto& entry) {
    return !entry.second.open_since && entry.second.last_append_ms <= time_ms;
  };
  return std::erase_if(states_, is_idle) != 0;
}

const ProducerStates::State* ProducerStates::find(std::int64_t producer_id) const {
  const auto found = states_.find(producer_id);
  return found == states_.end() ? nullptr : &found->second;
}

template <class Visit>
void ProducerStates::each_ended_within(std::int64_t first, std::int64_t last,
                                       const Visit& visit) const {
  for (auto ended = std::ranges::lower_bound(ended_, first, {}, &Ended::marker);
       ended != ended_.end(); ++ended) {
    if (ended->first <= last) visit(*ended);
    if (ended->decided_below > last) break;
  }
}

std::map<std::int64_t, std::int64_t> ProducerStates::open_at(std::int64_t start) const {
  std::map<std::int64_t, std::int64_t> open(open_.begin(), open_.lower_bound(start));
  each_ended_within(start, start - 1,
                    [&](const Ended& ended) { open[ended.first] = ended.producer_id; });
  return open;
}

std::int64_t ProducerStates::first_undecided(std::int64_t end) const {
  std::int64_t first = open_.empty() ? end : std::min(end, open_.begin()->first);
  each_ended_within(end, end, [&](const Ended& ended) { first = std::min(first, ended.first); });
  return first;
}

std::vector<ProducerStates::Ended> ProducerStates::aborted_within(std::int64_t first,
                                                                  std::int64_t last) const {
  std::vector<Ended> aborted;
  each_ended_within(first, last, [&](const Ended& ended) {
    if (ended.aborted) aborted.push_back(ended);
  });
  return aborted;
}

bool ProducerStates::hides(const StoredBatch& batch, bool read_committed) const {
  const protocol::BatchHeader header = protocol::read_batch_header(batch.bytes);
  if (header.control) return true;
  return read_committed && header.transactional &&
         std::ranges::count(aborted_within(batch.first, batch.first), header.producer_id,
                            &Ended::producer_id) != 0;
}

}  // namespace mini_broker
