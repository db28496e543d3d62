#pragma once

#include <filesystem>
#include <string>

#include <mini_broker/explore.hpp>

namespace mini_broker::cli {

// Writes a failed run's page, history and snapshot. Returns a line that says where, or why not.
std::string save_artifacts(const std::filesystem::path& folder, const std::string& title,
                           const RunResult& run);

}  // namespace mini_broker::cli
