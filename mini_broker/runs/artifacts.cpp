#include "mini_broker/runs/artifacts.hpp"

#include <cstdint>
#include <exception>

#include <fmt/format.h>

#include "mini_broker/base/environment.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker::runs {

std::string chosen_artifacts_root() { return environment_variable("MINI_BROKER_ARTIFACTS"); }

std::filesystem::path artifacts_root() {
  const std::string root = chosen_artifacts_root();
  return root.empty() ? "artifacts" : root;
}

std::string folder_name(const std::string& test) {
  constexpr std::string_view kept =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.";
  constexpr std::size_t longest = 200;
  std::string name;
  bool lost_letters = false;
  std::uint32_t hash = 2166136261U;  // FNV-1a, since std::hash differs between builds.
  for (const char letter : test) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
    if (kept.find(letter) != std::string_view::npos) {
      name += letter;
    } else {
      lost_letters = lost_letters || letter != '/' || name.ends_with('-');
      if (!name.ends_with('-')) name += '-';
    }
  }
  const std::size_t whole = name.size();
  if (whole > longest) name.erase(0, whole - longest);
  name.erase(0, name.find_first_not_of("-."));
  if (!lost_letters && !name.empty() && name.size() == whole) return name;
  return fmt::format("{}{}{:08x}", name, name.empty() || name.ends_with('-') ? "" : "-", hash);
}

std::string save_artifacts(const std::filesystem::path& folder, const History& history,
                           const Snapshot& snapshot, const PageText& text) {
  try {
    write_artifacts(folder, history, snapshot, text);
    return "Artifacts: " + printable(folder.string()) + '\n';
  } catch (const std::exception& error) {
    return "No artifacts: " + printable(error.what()) + '\n';
  }
}

std::string save_artifacts(const std::filesystem::path& folder, const std::string& title,
                           const RunResult& run) {
  if (run.history.events.empty()) return {};
  PageText text{title};
  for (const Failure& failure : run.reasons) text.failures.push_back(failure.message);
  return save_artifacts(folder, run.history, run.snapshot, text);
}

}  // namespace mini_broker::runs
