#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>

#include <mini_broker/scopes.hpp>

namespace mini_broker::exploring {

// Lets a run start only while there is a processor to spare. Idle clients poll on timers, so once
// too many overlap, their requests queue up faster than they are served and every run stalls.
class Admission {
 public:
  // A run on the virtual clock never waits, so it takes a whole processor.
  explicit Admission(bool runs_never_wait) : runs_never_wait_(runs_never_wait) {}

  // Blocks until then. The run counts for as long as the result lives.
  [[nodiscard]] Scope enter();

 private:
  bool runs_never_wait_;
  std::mutex mutex_;
  std::atomic<std::size_t> running_ = 0;
  // A moving average of how late a sleeping thread wakes.
  std::chrono::nanoseconds lateness_{};
};

}  // namespace mini_broker::exploring
