#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include <mini_broker/explore.hpp>

#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/cli/runs/fixture_calls.hpp"
#include "mini_broker/runs/explore/report.hpp"

namespace mini_broker::cli {

// The process that started this one, as the runner of each trial. The two speak JSON Lines on
// standard input and output. See docs/fixtures.md.
class Caller {
 public:
  // Requests `stop` when standard input ends, or holds a line that is refused.
  explicit Caller(std::stop_source stop);

  // Gives the caller a fresh cluster, and waits for its answer. With `crashes_all`, the crash of a
  // client that belongs to no instance restarts all that the test has spawned.
  void run(const ClusterPlan& plan, std::chrono::milliseconds timeout, bool crashes_all,
           Trial& trial);
  void report(const RunResult& result, const Progress& progress);
  // Throws UsageError in place of that if a line was refused.
  void conclude(const exploring::Conclusion& conclusion);

 private:
  // A trial that has no answer yet.
  struct Open {
    FixtureCalls* calls = nullptr;
    std::optional<std::vector<Failure>> answer{};
    bool stopped = false;
  };

  void take(const json::Json& line);
  // Each is false if `stop` or the end of the time comes first.
  bool await_answer(int id, const std::stop_token& stop, std::chrono::milliseconds limit);
  bool await_stopped(int id, std::chrono::milliseconds limit);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int, Open> open_;
  std::atomic<int> last_id_ = 0;
  JsonLines lines_;
  Scope listening_;
};

}  // namespace mini_broker::cli
