#pragma once

#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/cli/cluster_options.hpp"

namespace mini_broker::cli {

// A line for each thing that the plan asks for and will not get, because the cluster has come from
// a data folder that has it otherwise.
std::vector<std::string> disagreements(const ClusterPlan& plan, const Cluster& cluster);

}  // namespace mini_broker::cli
