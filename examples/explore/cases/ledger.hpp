#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "examples/common/handler.hpp"

// A service's database, which outlives any rebalance. It serves one partition and one thread.
class Ledger {
 public:
  explicit Ledger(Handler on_booking) : on_booking_(std::move(on_booking)) {}

  void book(const support::Received& order) {
    booked_.insert(order.offset);
    on_booking_(order);
  }
  [[nodiscard]] bool has(const support::Received& order) const {
    return booked_.contains(order.offset);
  }
  // -1 if there is none.
  [[nodiscard]] std::int64_t last_offset() const {
    return booked_.empty() ? -1 : *booked_.rbegin();
  }

 private:
  Handler on_booking_;
  std::set<std::int64_t> booked_;
};
