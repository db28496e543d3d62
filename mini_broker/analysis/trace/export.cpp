#include <stdexcept>

#include <fmt/format.h>
#include <mini_broker/trace.hpp>

#include "mini_broker/analysis/trace/collector.hpp"
#include "mini_broker/analysis/trace/otlp.hpp"
#include "mini_broker/base/environment.hpp"
#include "mini_broker/base/file.hpp"
#include "mini_broker/base/http/url.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

// Each line is one appending write, so the lines of tests that run in parallel do not mix.
void append_lines(const std::string& path, const std::vector<std::string>& lines) {
  const OutputFile file(path, OutputFile::Mode::append);
  for (const std::string& line : lines) file.write(line + '\n');
}

}  // namespace

TraceDestination TraceDestination::from_environment() {
  return {environment_variable("MINI_BROKER_TRACE_FILE"),
          environment_variable("MINI_BROKER_TRACE_ENDPOINT"),
          environment_variable("MINI_BROKER_TRACE_HEADERS")};
}

void export_trace(const History& history, const TracedTest& test,
                  const TraceDestination& destination) {
  if (!destination) return;
  // The Collector's file receiver takes lines of up to 1 MiB.
  constexpr std::size_t spans_per_request = 1000;
  const std::vector<std::string> requests = otlp_requests(history, test, spans_per_request);
  std::string problems;
  const auto attempt = [&](const char* verb, const std::string& place, const auto& deliver) {
    try {
      deliver();
    } catch (const std::runtime_error& error) {
      problems += fmt::format("{}cannot {} the trace to {}: {}", problems.empty() ? "" : "; ", verb,
                              place, error.what());
    }
  };
  if (!destination.file.empty())
    attempt("write", destination.file, [&] { append_lines(destination.file, requests); });
  if (!destination.endpoint.empty()) {
    attempt("send", http::without_secrets(destination.endpoint),
            [&] { send_to_collector(requests, destination); });
  }
  if (!problems.empty()) throw std::runtime_error(printable(problems));
}

}  // namespace mini_broker
