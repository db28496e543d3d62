#pragma once

#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "examples/common/handler.hpp"

// Reads "payment-events" in the group "order-svc". The key of an event is its order's id, and
// "payment.confirmed" makes that order PAID.
class OrderService {
 public:
  enum class Mode { naive, idempotent };

  struct Order {
    std::string status = "PENDING";
    // Each one sends the customer a mail and the warehouse a parcel to pack.
    int transitions = 0;
  };

  // `applied` hears of each event that changed an order.
  OrderService(support::Settings settings, Mode mode, Handler applied);

  void run(const std::stop_token& stop);

  [[nodiscard]] Order order(const std::string& id);

 private:
  bool mark_paid(const std::string& id);

  support::Settings settings_;
  Mode mode_;
  Handler applied_;
  std::mutex mutex_;
  std::map<std::string, Order> orders_;
};
