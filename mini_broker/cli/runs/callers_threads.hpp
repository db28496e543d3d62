#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "mini_broker/cli/runs/json_lines.hpp"
#include "mini_broker/runs/deployment.hpp"

namespace mini_broker::cli {

// Instances that the fixture runs as threads of its own, when it is told to. It is thread-safe.
class CallersThreads {
 public:
  CallersThreads(Cluster& cluster, JsonLines& lines) : cluster_(cluster), lines_(lines) {}

  [[nodiscard]] runs::Launch launch_for(int job);
  // The fixture's word that this start has ended. Throws UsageError if there is no such start.
  void note_end(int start, std::optional<Failure> failure);

 private:
  class Thread;
  struct State;

  Cluster& cluster_;
  JsonLines& lines_;
  std::mutex mutex_;
  std::map<int, std::shared_ptr<State>> running_;
  int last_start_ = 0;
};

}  // namespace mini_broker::cli
