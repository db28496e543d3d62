#include "mini_broker/cli/final_trace.hpp"

#include <stdexcept>

#include "mini_broker/cli/commands.hpp"

namespace mini_broker::cli {

void export_final_trace(const Cluster& cluster, const control::Server& control,
                        const TracedTest& test) {
  const TraceDestination destination = TraceDestination::from_environment();
  if (!destination || control.trace_exported()) return;
  try {
    export_trace(cluster.history(), test, destination);
  } catch (const std::runtime_error& error) {
    tell(error.what());
  }
}

}  // namespace mini_broker::cli
