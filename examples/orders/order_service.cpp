#include "order_service.hpp"

#include <utility>

OrderService::OrderService(support::Settings settings, Mode mode, Handler applied)
    : settings_(std::move(settings)), mode_(mode), applied_(std::move(applied)) {
  settings_["group.id"] = "order-svc";
  settings_["enable.auto.commit"] = "false";
}

void OrderService::run(const std::stop_token& stop) {
  support::Consumer consumer(settings_);
  consumer.subscribe({"payment-events"});
  while (const auto event = consumer.poll(stop)) {
    if (event->key && event->value == "payment.confirmed" && mark_paid(*event->key)) {
      applied_(*event);
    }
    consumer.commit(*event);
  }
}

bool OrderService::mark_paid(const std::string& id) {
  const std::lock_guard lock(mutex_);
  Order& order = orders_[id];
  if (mode_ == Mode::idempotent && order.status == "PAID") return false;
  order.status = "PAID";
  ++order.transitions;
  return true;
}

OrderService::Order OrderService::order(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return orders_[id];
}
