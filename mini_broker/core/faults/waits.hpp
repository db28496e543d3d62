#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "mini_broker/core/faults/condition_table.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// The conditions that tests are waiting for.
class Waits {
 public:
  using Done = std::function<void(std::optional<Failure> failure)>;
  using Caller = std::optional<std::weak_ptr<const void>>;

  explicit Waits(Broker& broker) : broker_(broker) {}
  Waits(const Waits&) = delete;
  Waits& operator=(const Waits&) = delete;
  ~Waits();

  // Throws UsageError, or else calls `done` once. Without a timeout it waits for ever.
  // It is dropped unanswered once its `caller` has gone.
  void add(Condition condition, std::optional<Millis> timeout, Done done, Caller caller = {});
  void review();
  [[nodiscard]] bool has_had_any() const { return has_had_any_; }
  [[nodiscard]] bool empty() const { return waits_.empty(); }
  // On the virtual clock, which may be slower than real time, a wait also ends at this bound.
  static Millis real_bound_of(Millis timeout) {
    return std::max<Millis>(timeout, std::chrono::seconds{30});
  }
  void spend_real_time(Millis spent);
  // A wait goes on although its condition holds, so that no test ends in the middle of a fault.
  [[nodiscard]] bool is_postponed() const;

  [[nodiscard]] bool counts(Millis timeout) const { return timeout < lifted_from; }

  // Timeouts that are at least this long have only their bound in real time.
  Millis lifted_from = Millis::max();

 private:
  struct Wait {
    Watch watch;
    Done done;
    std::optional<Millis> timeout;
    Caller caller;
    Timer deadline;
    Millis real_time_spent{};
    std::optional<Millis> timed_out_after;
  };

  // Whether the wait is over.
  bool conclude(Wait& wait);

  Broker& broker_;
  std::list<Wait> waits_;
  bool has_had_any_ = false;
};

}  // namespace mini_broker
