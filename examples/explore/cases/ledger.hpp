#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <utility>

#include "examples/common/handler.hpp"

// A service's database, which outlives any rebalance. It serves one partition and one thread.
class Ledger {
 public:
  // Returns whether the booking counts. A crashed thread runs on, but must not change the database.
  using Booking = std::function<bool(const support::Received&)>;

  explicit Ledger(Booking on_booking) : on_booking_(std::move(on_booking)) {}

  void book(const support::Received& order) {
    if (on_booking_(order)) booked_.insert(order.offset);
  }
  [[nodiscard]] bool has(const support::Received& order) const {
    return booked_.contains(order.offset);
  }
  // -1 if there is none.
  [[nodiscard]] std::int64_t last_offset() const {
    return booked_.empty() ? -1 : *booked_.rbegin();
  }

 private:
  Booking on_booking_;
  std::set<std::int64_t> booked_;
};
