#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "mini_broker/runtime/net/pollers.hpp"

namespace mini_broker {

class Runtime;

// How long a wait may take.
struct TimeLimit {
  // Anything longer is no limit.
  static constexpr Millis longest = std::chrono::years{100};

  // In virtual time, with a bound in real time behind it.
  static TimeLimit of(std::optional<Millis> timeout);

  // Counts only on the virtual clock.
  std::optional<Millis> virtual_time;
  // What holds on that clock in real time, and what holds on the others.
  std::optional<Millis> real_bound;
  std::optional<Millis> otherwise;
};

// A loop that looks at something and rests, on any clock. The virtual one stands still from the
// start of this object to its first rest, and between rests. One that never rests thus keeps it
// still, except while a later one lives on the same thread.
class Polling {
 public:
  using Role = Pollers::Role;

  // On the virtual clock, and on the steady one.
  struct Start {
    Micros virtual_time;
    Micros real_time;
  };

  // The limit counts from `start`, or from now.
  Polling(Runtime& runtime, Role role, TimeLimit limit = {}, std::optional<Start> start = {});
  Polling(const Polling&) = delete;
  Polling& operator=(const Polling&) = delete;
  ~Polling();

  [[nodiscard]] bool is_late() const;
  // Off the virtual clock it sleeps for `nap`. On it, it returns by `until` at the latest.
  void rest(Micros nap, std::optional<Micros> until = {}, const std::stop_token& stop = {});

 private:
  Runtime& runtime_;
  Pollers::Handle handle_;
  Polling* outer_;
  std::optional<Millis> real_limit_;
  std::optional<Micros> deadline_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace mini_broker
