#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mini_broker/core/faults/drain_search.hpp"
#include "mini_broker/core/faults/record_search.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {

class Broker;

// Why a condition does not hold, or nothing if it does.
using Unmet = std::optional<std::string>;

using ConditionFunction = Unmet (*)(Broker&, const Arguments&);

// A condition that has passed its checks, and how much of the history or a topic it has read.
class Watch {
 public:
  // Throws UsageError.
  explicit Watch(Condition condition);

  [[nodiscard]] const Condition& condition() const { return condition_; }
  Unmet check(Broker& broker);

 private:
  Unmet search_history(Broker& broker);

  Condition condition_;
  // Null for a point, which holds once the history has an event that matches it.
  ConditionFunction function_ = nullptr;
  RecordSearch records_;
  DrainSearch drain_;
  std::int64_t searched_through_ = 0;
  bool saw_ambiguous_ = false;
  bool missed_events_ = false;
};

}  // namespace mini_broker
