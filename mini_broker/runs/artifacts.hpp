#pragma once

#include <filesystem>
#include <string>

#include <mini_broker/explore.hpp>
#include <mini_broker/page.hpp>

// Where the evidence of a failure goes.
namespace mini_broker::runs {

// MINI_BROKER_ARTIFACTS, or "" if it is not set.
std::string chosen_artifacts_root();
// That, or else "artifacts".
std::filesystem::path artifacts_root();
// Readable, allowed on every file system, and different for each test.
std::string folder_name(const std::string& test);

// Each writes the page, history and snapshot, and returns a line that says where, or why not.
std::string save_artifacts(const std::filesystem::path& folder, const History& history,
                           const Snapshot& snapshot, const PageText& text);
std::string save_artifacts(const std::filesystem::path& folder, const std::string& title,
                           const RunResult& run);

}  // namespace mini_broker::runs
