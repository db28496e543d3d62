#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <mini_broker/trace.hpp>

namespace mini_broker {

// One trace as ExportTraceServiceRequests in OTLP/JSON, each on one line. There is at least one.
std::vector<std::string> otlp_requests(const History& history, const TracedTest& test,
                                       std::size_t spans_per_request);

}  // namespace mini_broker
