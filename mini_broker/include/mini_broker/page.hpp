#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <mini_broker/history.hpp>
#include <mini_broker/snapshot.hpp>

namespace mini_broker {

struct PageText {
  std::string title = "mini-broker";
  // Shown above the checker's findings.
  std::vector<std::string> failures;
};

// The history as one HTML file that needs nothing else. See docs/timeline.md.
std::string timeline_page(const History& history, const Snapshot& snapshot,
                          const PageText& text = {});

// Writes timeline.html, history.json and partition_snapshot.json, and makes their folder. Throws if
// it cannot.
void write_artifacts(const std::filesystem::path& folder, const History& history,
                     const Snapshot& snapshot, const PageText& text = {});

}  // namespace mini_broker
