#include "mini_broker/cli/final_trace.hpp"

#include <stdexcept>

#include "mini_broker/cli/commands.hpp"

namespace mini_broker::cli {

void export_trace_or_tell(const History& history, const TracedTest& test) {
  try {
    export_trace(history, test, TraceDestination::from_environment());
  } catch (const std::runtime_error& error) {
    tell(error.what());
  }
}

void export_final_trace(const Cluster& cluster, const control::Server& control,
                        const TracedTest& test) {
  if (TraceDestination::from_environment() && !control.trace_exported())
    export_trace_or_tell(cluster.history(), test);
}

}  // namespace mini_broker::cli
