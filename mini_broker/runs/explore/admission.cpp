#include "mini_broker/runs/explore/admission.hpp"

#include <algorithm>
#include <thread>

namespace mini_broker::exploring {

Scope Admission::enter() {
  using namespace std::chrono_literals;
  const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t always_admitted = runs_never_wait_ ? cores + 1 : 4;
  constexpr auto tolerated = 1500us;
  const std::chrono::microseconds interval = 8000us / cores;
  const std::lock_guard lock(mutex_);
  while (running_ >= always_admitted) {
    const auto due = std::chrono::steady_clock::now() + interval;
    std::this_thread::sleep_until(due);
    lateness_ += (std::chrono::steady_clock::now() - due - lateness_) / 8;
    if (!runs_never_wait_ && lateness_ < tolerated) break;
  }
  ++running_;
  return Scope([this] { --running_; });
}

}  // namespace mini_broker::exploring
