#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <set>
#include <stop_token>

#include <mini_broker/explore.hpp>

#include "mini_broker/runs/explore/sites.hpp"

namespace mini_broker::exploring {

struct Supervision {
  // After this long without progress the clock is advanced, or else the run has stalled.
  std::chrono::microseconds patience{};
  // A stall ends the run. Otherwise only the test's own timeouts do.
  bool ends_hangs = true;
  // Fills in Attempt::seen.
  bool observes = false;
  std::stop_token cancel;
  // It is to confirm a failure, so a stall is sat out however many steps that takes.
  bool confirms = false;
};

struct Attempt {
  RunResult result;
  // It failed after a wait ran out, which a busy machine can cause too.
  bool doubtful = false;
  // The run got to the point of its first fault.
  bool reached = false;
  std::chrono::microseconds longest_pause{};
  Observation seen;
  // Stands for each two kinds of event that followed one another.
  std::set<std::size_t> shapes;
  // Stands for the events that took it further, in their order.
  std::uint64_t course = 0;
};

// For a runner's own limit on a run. Its Trial decides whether that is a failure.
Failure at_real_limit(Failure timeout);

// Runs one schedule on this thread, and passes on what the runner throws.
Attempt attempt(const Runner& runner, Schedule schedule, const Supervision& supervision);

}  // namespace mini_broker::exploring
