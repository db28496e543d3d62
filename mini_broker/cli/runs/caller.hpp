#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include <mini_broker/explore.hpp>

#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/runs/explore/report.hpp"

namespace mini_broker::cli {

// The process that started this one, as the runner of each trial. The two speak JSON Lines on
// standard input and output. See docs/run.md.
class Caller {
 public:
  // Requests `stop` when standard input ends, or holds a line that is refused.
  explicit Caller(std::stop_source stop);

  // Gives the caller a fresh cluster, and waits for its answer.
  void run(const ClusterPlan& plan, std::chrono::milliseconds timeout, Trial& trial);
  void report(const RunResult& result, const Progress& progress);
  // Throws UsageError in place of that if a line was refused.
  void conclude(const exploring::Conclusion& conclusion);

 private:
  class Channel;
  std::shared_ptr<Channel> channel_;
};

}  // namespace mini_broker::cli
