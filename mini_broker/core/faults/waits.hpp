#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "mini_broker/core/faults/condition_table.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// The conditions that tests are waiting for.
class Waits {
 public:
  using Done = std::function<void(std::optional<Failure> failure)>;

  explicit Waits(Broker& broker) : broker_(broker) {}
  Waits(const Waits&) = delete;
  Waits& operator=(const Waits&) = delete;
  ~Waits();

  // Throws UsageError, or else calls `done` once. Without a timeout it waits for ever.
  void add(Condition condition, std::optional<Millis> timeout, Done done);
  void review();
  [[nodiscard]] bool is_postponed() const { return postponed && postponed(); }

  // While this is true, a wait goes on although its condition holds.
  std::function<bool()> postponed;

 private:
  struct Wait {
    Watch watch;
    Done done;
    Timer deadline;
    std::optional<Millis> timed_out_after;
  };

  // Whether the wait is over.
  bool conclude(Wait& wait);

  Broker& broker_;
  std::list<Wait> waits_;
};

}  // namespace mini_broker
