#pragma once

#include <filesystem>
#include <string>

#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/runs/command_run.hpp"

namespace mini_broker::cli {

// Runs the job with no faults but the scenario's, heals nothing, and prints the verdict.
ExitStatus run_once(const CommandPlan& job, const ClusterPlan& plan, const std::string& junit_file,
                    const std::filesystem::path& artifacts);

}  // namespace mini_broker::cli
