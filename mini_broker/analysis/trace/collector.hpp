#pragma once

#include <string>
#include <vector>

#include <mini_broker/trace.hpp>

namespace mini_broker {

// Posts each request to the destination's endpoint. Throws std::runtime_error at the first that
// fails, or that gets no answer within a few seconds.
void send_to_collector(const std::vector<std::string>& requests,
                       const TraceDestination& destination);

}  // namespace mini_broker
