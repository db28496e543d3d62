#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mini_broker/core/base/errors.hpp"
#include "protocol/record_batch.hpp"

namespace mini_broker {

// What one partition remembers of its idempotent producers.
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
  };

  // The earlier write that this batch repeats, if any.
  [[nodiscard]] std::optional<Written> duplicate_of(const protocol::BatchHeader& batch) const;
  [[nodiscard]] Refusal check(const protocol::BatchHeader& batch) const;
  void remember(const protocol::BatchHeader& batch, std::int64_t first_offset);
  void clear() { states_.clear(); }

  [[nodiscard]] const std::map<std::int64_t, State>& all() const { return states_; }

 private:
  std::map<std::int64_t, State> states_;
};

}  // namespace mini_broker
