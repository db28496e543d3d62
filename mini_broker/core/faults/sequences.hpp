#pragma once

#include <functional>
#include <list>
#include <utility>

#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// What the actions that take time are waiting for. Each wait has a limit, so every fault ends.
class Sequences {
 public:
  using Ready = std::function<bool()>;

  explicit Sequences(Timers& pacing) : pacing_(pacing) {}

  // Calls `then` once `ready` holds or the limit has passed. A Pause that it owns lasts until then.
  void await(Ready ready, Millis limit, Tasks::Task then) {
    Awaited& added = awaited_.emplace_back(Awaited{std::move(ready), std::move(then)});
    added.limit = pacing_.after(limit, [&added] { added.is_late = true; });
  }

  // Whether any wait ended.
  bool review() {
    for (auto one = awaited_.begin(); one != awaited_.end(); ++one) {
      if (!one->is_late && !one->ready()) continue;
      const Tasks::Task then = std::move(one->then);
      awaited_.erase(one);
      then();
      return true;
    }
    return false;
  }

 private:
  struct Awaited {
    Ready ready;
    Tasks::Task then;
    Timer limit{};
    bool is_late = false;
  };

  Timers& pacing_;
  std::list<Awaited> awaited_;
};

}  // namespace mini_broker
