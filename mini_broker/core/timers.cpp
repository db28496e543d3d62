#include "mini_broker/core/timers.hpp"

#include <algorithm>
#include <tuple>

namespace mini_broker {

Timer& Timer::operator=(Timer&& other) noexcept {
  cancel();
  owner_ = std::exchange(other.owner_, nullptr);
  key_ = other.key_;
  return *this;
}

void Timer::cancel() {
  // Extracted first, because destroying a callback can cancel other timers.
  if (owner_ != nullptr) std::ignore = std::exchange(owner_, nullptr)->callbacks_.extract(key_);
}

std::optional<Millis> Timer::remaining() const {
  if (owner_ == nullptr || !owner_->callbacks_.contains(key_)) return std::nullopt;
  return std::chrono::ceil<Millis>(key_.first - owner_->now_);
}

Timers::~Timers() {
  while (!callbacks_.empty()) std::ignore = callbacks_.extract(callbacks_.begin());
}

std::optional<Micros> Timers::next_deadline() const {
  if (callbacks_.empty()) return std::nullopt;
  return callbacks_.begin()->first.first;
}

Timer Timers::at(Micros deadline, std::function<void()> callback) {
  const Timer::Key key{deadline, ++scheduled_};
  callbacks_.emplace(key, std::move(callback));
  return {*this, key};
}

bool Timers::step_towards(Micros target) {
  if (callbacks_.empty() || callbacks_.begin()->first.first > target) {
    now_ = std::max(now_, target);
    return false;
  }
  const auto due = callbacks_.extract(callbacks_.begin());
  now_ = std::max(now_, due.key().first);
  due.mapped()();
  return true;
}

}  // namespace mini_broker
