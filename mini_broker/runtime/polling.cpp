#include "mini_broker/runtime/polling.hpp"

#include <algorithm>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/clock_driver.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {
namespace {

thread_local Polling* innermost_polling = nullptr;

}  // namespace

TimeLimit TimeLimit::of(std::optional<Millis> timeout) {
  if (!timeout || *timeout > longest) return {};
  return {timeout, Waits::real_bound_of(*timeout), timeout};
}

Polling::Polling(Runtime& runtime, Role role, TimeLimit limit, std::optional<Start> start)
    : runtime_(runtime),
      handle_(runtime.pollers().add(role)),
      outer_(std::exchange(innermost_polling, this)) {
  if (outer_ != nullptr) outer_->runtime_.pollers().suspend(outer_->handle_, true);
  if (start) started_ = std::chrono::steady_clock::time_point(start->real_time);
  const bool is_virtual = runtime.driver() != nullptr;
  real_limit_ = is_virtual ? limit.real_bound : limit.otherwise;
  if (!is_virtual || !limit.virtual_time) return;
  if (runtime.run([&](Broker& broker) { return broker.waits.counts(*limit.virtual_time); }))
    deadline_ = (start ? start->virtual_time : runtime.driver()->now()) + *limit.virtual_time;
}

Polling::~Polling() {
  innermost_polling = outer_;
  if (outer_ != nullptr) outer_->runtime_.pollers().suspend(outer_->handle_, false);
  runtime_.pollers().remove(handle_);
  if (ClockDriver* driver = runtime_.driver()) driver->interrupt();
}

bool Polling::is_late() const {
  const auto spent =
      std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now() - started_);
  return (real_limit_ && spent >= *real_limit_) ||
         (deadline_ && runtime_.driver()->now() >= *deadline_);
}

void Polling::rest(Micros nap, std::optional<Micros> until, const std::stop_token& stop) {
  ClockDriver* driver = runtime_.driver();
  if (deadline_) until = std::min(*deadline_, until.value_or(Micros::max()));
  // It is roused for what matters, and each look of its own holds the clock up.
  constexpr Micros least_virtual_nap = Millis{5};
  if (driver != nullptr) nap = std::max(nap, least_virtual_nap);
  runtime_.pollers().rest(handle_, until, nap, stop, [driver] {
    if (driver != nullptr) driver->interrupt();
  });
}

}  // namespace mini_broker
