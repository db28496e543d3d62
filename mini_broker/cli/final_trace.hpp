#pragma once

#include <chrono>

#include <mini_broker/trace.hpp>

#include "mini_broker/control/server.hpp"

namespace mini_broker::cli {

// To where the environment says. A destination that fails is only reported.
void export_trace_or_tell(const History& history, const TracedTest& test);

// The same for a cluster that is about to stop, unless an HTTP call has done so.
void export_final_trace(const Cluster& cluster, const control::Server& control,
                        const TracedTest& test);

// The spans of a command that starts no cluster.
class LoneTrace {
 public:
  LoneTrace();

  void note(NotedSpan span);
  void export_or_tell(const TracedTest& test);

 private:
  [[nodiscard]] std::chrono::microseconds elapsed() const;

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  History history_;
};

}  // namespace mini_broker::cli
