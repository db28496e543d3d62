#include "mini_broker/cli/final_trace.hpp"

#include <stdexcept>
#include <utility>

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

LoneTrace::LoneTrace() {
  history_.started_at = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

std::chrono::microseconds LoneTrace::elapsed() const {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                               started_);
}

void LoneTrace::note(NotedSpan span) {
  Event& event = history_.events.emplace_back(event_of(std::move(span)));
  event.sequence = std::ssize(history_.events);
  event.time = elapsed();
}

void LoneTrace::export_or_tell(const TracedTest& test) {
  history_.taken_at = elapsed();
  export_trace_or_tell(history_, test);
}

}  // namespace mini_broker::cli
