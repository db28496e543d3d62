#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include <mini_broker/event.hpp>

#include "mini_broker/runs/virtual_clock.hpp"

namespace mini_broker::exploring {

// Tells how long a run has gone without getting further.
class QuietTimer {
 public:
  static constexpr std::chrono::milliseconds tick{20};

  // Call it once a tick, and then `note` for each new event.
  void pass_time();
  // The same on the virtual clock, where it may be called more often.
  void pass_time(const virtual_time::Progress& progress);
  // False if the event is part of a loop.
  bool note(const Event& event);
  void restart();

  // Whether it has been quiet for `patience`. Virtual time is cheap, so there it also waits for
  // `horizon` more.
  [[nodiscard]] bool has_sat_out(std::chrono::microseconds patience,
                                 std::chrono::microseconds horizon) const {
    return really_quiet_ >= patience || quiet_ >= patience + horizon;
  }
  // The same, or for as many steps as a service with timers of 20 ms takes in that time.
  [[nodiscard]] bool has_outlasted(std::chrono::microseconds patience,
                                   std::chrono::microseconds horizon) const;
  // Whether the service's timers are so short that sitting out one of Kafka's timeouts on the
  // virtual clock could take as long as in real time.
  [[nodiscard]] bool has_been_costly(std::chrono::microseconds patience) const {
    constexpr std::int64_t many_steps = 6000;
    return quiet_ >= patience && quiet_steps_ >= many_steps;
  }
  [[nodiscard]] std::chrono::microseconds quiet() const { return quiet_; }
  [[nodiscard]] std::chrono::microseconds longest_pause() const { return longest_pause_; }

  // These three are for the virtual clock.
  [[nodiscard]] std::chrono::microseconds virtual_now() const { return progress_.now; }
  [[nodiscard]] std::chrono::microseconds since_restart() const {
    return progress_.now - restarted_at_;
  }
  // Whether it has jumped in the later half of the run.
  [[nodiscard]] bool is_jumping() const { return last_tick_ - last_jump_ < last_jump_ - began_; }

 private:
  std::chrono::microseconds real_time_passed();
  void end_quiet();

  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_tick_ = began_;
  std::chrono::steady_clock::time_point last_jump_ = began_;
  std::chrono::microseconds restarted_at_{};
  std::chrono::microseconds quiet_{};
  // The part of that which passed at the real pace.
  std::chrono::microseconds really_quiet_{};
  std::int64_t quiet_steps_ = 0;
  virtual_time::Progress progress_;
  std::chrono::microseconds longest_pause_{};
  std::unordered_map<std::size_t, int> times_seen_;
  bool is_in_refusal_loop_ = false;
};

}  // namespace mini_broker::exploring
