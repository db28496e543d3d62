#pragma once

#include <mini_broker/trace.hpp>

#include "mini_broker/control/server.hpp"

namespace mini_broker::cli {

// Exports the trace of a cluster that is about to stop, unless an HTTP call has done so. A
// destination that fails is only reported.
void export_final_trace(const Cluster& cluster, const control::Server& control,
                        const TracedTest& test);

}  // namespace mini_broker::cli
