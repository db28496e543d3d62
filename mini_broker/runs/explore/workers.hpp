#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "mini_broker/runs/explore/attempt.hpp"
#include "mini_broker/runs/explore/plan.hpp"

namespace mini_broker::exploring {

struct Tried {
  Choice choice;
  Attempt attempt;
};

// Runs schedules side by side. Its calls pass on the first exception of a runner.
class Workers {
 public:
  Workers(const Runner& runner, const Plan& plan, std::size_t size, std::stop_token cancel)
      : runner_(runner), plan_(plan), size_(size), cancel_(std::move(cancel)) {}

  // Works until `next` gives nothing. `next` and `done` are called one at a time. Once `done`
  // returns false, the runs under way are dropped.
  void work(std::size_t most_runs, Supervision supervision,
            const std::function<std::optional<Choice>()>& next,
            const std::function<bool(Tried)>& done) const;
  // The results come in any order, and a cancellation leaves some out.
  [[nodiscard]] std::vector<Tried> run_all(const std::vector<Choice>& choices,
                                           const Supervision& supervision) const;

 private:
  const Runner& runner_;
  const Plan& plan_;
  std::size_t size_;
  std::stop_token cancel_;
};

}  // namespace mini_broker::exploring
