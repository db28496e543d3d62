#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <mini_broker/cluster.hpp>
#include <mini_broker/process.hpp>

// Puts processes and threads on a cluster's virtual clock. With another clock, or on a system that
// cannot have one, each of these does nothing.
namespace mini_broker::virtual_time {

// From here on the clock stands still, unless there is a reason for it to move.
void start(Cluster& cluster);

// Adds what a process needs to its environment.
void add_variables(Cluster& cluster, ProcessOptions& process);
// It has been started with those. Once it has ended, time stands until `remove_process`.
void add_process(Cluster& cluster, int process);
void remove_process(Cluster& cluster, int process);

// Returns what a new thread calls first. Until then it counts as busy. Throws UsageError if the
// program does not link mini_broker::virtual_time.
std::function<void()> add_thread(Cluster& cluster);

// The members are not read at one instant, so none of them follows from the others.
struct Progress {
  std::chrono::microseconds now{};
  // The part of that which passed at the real pace.
  std::chrono::microseconds at_real_pace{};
  // The part that a faster machine would have got through sooner.
  std::chrono::microseconds jumped{};
  // Messages, wakeups and jumps.
  std::int64_t steps = 0;
};
Progress progress_of(const Cluster& cluster);

// One line that says why the run, or seconds of it, went on in real time. Otherwise nothing.
std::string why_real_time(const Cluster& cluster);
// Whether that is so of all its clients.
bool has_reached_nobody(const Cluster& cluster);

}  // namespace mini_broker::virtual_time
