#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "mini_broker/runs/clock/census.hpp"
#include "mini_broker/runs/clock/shared_page.hpp"
#include "mini_broker/runtime/net/clock_driver.hpp"

namespace mini_broker::virtual_time {

// Moves a virtual clock. Whenever all threads on it wait, it lets one message through, or wakes one
// thread, or else jumps to the next deadline. Where it cannot know that a jump is harmless, time
// passes at its real pace.
class Conductor final : public ClockDriver {
 public:
  Conductor(Micros now, Micros wall_start, std::uint64_t seed);

  Micros now() override;
  void interrupt() override { page_.interrupt(); }
  void add_port(int port, int thread) override;
  void take_turn(DrivenCluster& cluster) override;
  bool is_on_clock(PortPair connection) override;
  std::uint64_t caller_of(PortPair connection) override;

  // These are for any thread.
  [[nodiscard]] SharedPage& page() { return page_; }
  // Once the process has ended, time stands until `remove_process`.
  void add_process(int process);
  void remove_process(int process);
  // Null if there are too many.
  ThreadSlot* add_thread();
  // Messages, wakeups and jumps so far.
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  // How much of the time so far has passed at the real pace. Short timers count as steps instead.
  [[nodiscard]] Nanos time_flowed() const { return time_flowed_; }
  // How much has been jumped over, or has passed among short timers.
  [[nodiscard]] Nanos time_jumped() const { return time_jumped_; }
  // For how long each has kept time to the real pace.
  [[nodiscard]] std::map<Hindrance, Nanos> time_hindered();

 private:
  enum class Obstacle {
    none,
    work,       // A thread has something to do.
    outside,    // One waits for the outside world.
    lag,        // Jumps have been slower than real time.
    test,       // The test is busy, or waits in a way that we cannot see.
    debugger,   // It has stopped a thread, and time stands with it.
    real_time,  // Something follows the real clock, or nothing at all is due.
  };

  void take_in_newcomers();
  Obstacle find_obstacle(const DrivenCluster::Outlook& outlook);
  // False if nothing is due, ever.
  bool step(DrivenCluster& cluster, const DrivenCluster::Outlook& outlook);
  bool release_one(DrivenCluster& cluster);
  bool wake_one();
  void note_jump(Nanos length);
  bool has_run_out_of_patience(Obstacle obstacle);
  void note_hindrance(Obstacle obstacle);
  void follow_real_time(DrivenCluster& cluster, const DrivenCluster::Outlook& outlook);

  SharedPage page_;
  Census census_{*page_};

  std::mutex mutex_;
  std::vector<int> new_processes_;
  std::vector<int> new_servers_;
  std::set<int> supervised_;
  bool has_had_processes_ = false;
  std::uint64_t threads_added_ = 0;
  std::atomic<std::int64_t> steps_ = 0;
  std::atomic<Nanos> time_flowed_ = 0;
  std::atomic<Nanos> time_jumped_ = 0;
  std::map<Hindrance, Nanos> time_hindered_;

  // Since the last step.
  struct Stretch {
    Nanos looked_at = real_monotonic_time();
    // As it would be on a machine with nothing else to do.
    Nanos age = 0;
    Obstacle obstacle = Obstacle::none;
    Nanos spent_outside = 0;
    Nanos spent_on_test = 0;
    // As they were once it had gone on for a while.
    std::optional<Nanos> processor_time;
    std::optional<Nanos> clock;
    Nanos pause = 250 * microsecond;
    bool was_told = false;
    std::optional<Hindrance> hindrance;
    Nanos outside_at = 0;
  };
  Stretch stretch_;
  bool has_woken_ = false;
  Nanos patience_for_work_ = second;
  // By how much the latest jumps have fallen behind real time.
  Nanos lag_ = 0;
  Nanos jumped_at_ = 0;
  Nanos no_jumps_until_ = 0;
  Nanos swept_at_ = 0;
  std::optional<Nanos> flow_counted_to_;
  const Nanos started_at_ = real_monotonic_time();
};

}  // namespace mini_broker::virtual_time
