#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include <mini_broker/event.hpp>

namespace mini_broker::exploring {

// Tells how long a run has gone without getting further.
class QuietTimer {
 public:
  static constexpr std::chrono::milliseconds tick{20};

  // Call it once a tick, and then `note` for each new event.
  void pass_time();
  void note(const Event& event);
  void restart();

  [[nodiscard]] std::chrono::microseconds quiet() const { return quiet_; }
  [[nodiscard]] std::chrono::microseconds longest_pause() const { return longest_pause_; }

 private:
  std::chrono::steady_clock::time_point last_tick_ = std::chrono::steady_clock::now();
  std::chrono::microseconds quiet_{};
  std::chrono::microseconds longest_pause_{};
  std::unordered_map<std::size_t, int> times_seen_;
};

}  // namespace mini_broker::exploring
