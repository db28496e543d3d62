#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <mini_broker/history.hpp>

// A history as OpenTelemetry spans. See docs/timeline.md.
namespace mini_broker {

class Cluster;

// Work that ends now and that the cluster could not see, such as a pact verification.
struct NotedSpan {
  std::string name;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  Settings attributes;
  // Why it failed. Empty if it succeeded.
  std::string failure;
};

// Adds it to the cluster's history, and so to its timeline and its trace.
void note_span(Cluster& cluster, NotedSpan span);
// The same as an event with no sequence or time, for a history that no cluster keeps.
Event event_of(NotedSpan span);

// What a trace is about. Every span carries the name.
struct TracedTest {
  std::string name;
  std::optional<bool> passed;
};

// One ExportTraceServiceRequest.
std::string to_otlp_json(const History& history, const TracedTest& test = {});

// Where traces go. With neither a file nor an endpoint, they go nowhere.
struct TraceDestination {
  // Gains a line of OTLP/JSON for each 1,000 spans. Processes can share it.
  std::string file;
  // An OTLP/HTTP address. Without a path, /v1/traces.
  std::string endpoint;
  // For the endpoint: "name=value,name=value".
  std::string headers;

  // From MINI_BROKER_TRACE_FILE, MINI_BROKER_TRACE_ENDPOINT and MINI_BROKER_TRACE_HEADERS.
  static TraceDestination from_environment();

  explicit operator bool() const { return !file.empty() || !endpoint.empty(); }
};

// Tries both the file and the endpoint. Throws std::runtime_error if either fails.
void export_trace(const History& history, const TracedTest& test,
                  const TraceDestination& destination);

}  // namespace mini_broker
