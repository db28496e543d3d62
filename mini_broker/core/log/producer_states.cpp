#include "mini_broker/core/log/producer_states.hpp"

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

Refusal ProducerStates::check(const protocol::BatchHeader& batch) const {
  const auto found = states_.find(batch.producer_id);
  if (found == states_.end()) return {};
  const State& state = found->second;
  if (batch.producer_epoch < state.epoch) {
    return {ErrorCode::invalid_producer_epoch,
            fmt::format("producer {} has epoch {}, but epoch {} has written here",
                        batch.producer_id, batch.producer_epoch, state.epoch)};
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

void ProducerStates::remember(const protocol::BatchHeader& batch, std::int64_t first_offset) {
  constexpr std::size_t batches_kept = 5;
  if (batch.producer_id < 0) return;
  State& state = states_[batch.producer_id];
  if (state.epoch != batch.producer_epoch) state.recent.clear();
  state.epoch = batch.producer_epoch;
  if (batch.control) return;
  if (state.recent.size() == batches_kept) state.recent.erase(state.recent.begin());
  state.recent.push_back(
      {batch.base_sequence, sequence_after(batch.base_sequence, batch.last_offset_delta),
       first_offset, first_offset + batch.last_offset_delta, batch.max_timestamp});
}

}  // namespace mini_broker
