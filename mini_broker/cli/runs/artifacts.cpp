#include "mini_broker/cli/runs/artifacts.hpp"

#include <exception>

#include <mini_broker/page.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker::cli {

std::string save_artifacts(const std::filesystem::path& folder, const std::string& title,
                           const RunResult& run) {
  if (run.history.events.empty()) return {};
  PageText text{title};
  for (const Failure& failure : run.reasons) text.failures.push_back(failure.message);
  try {
    write_artifacts(folder, run.history, run.snapshot, text);
    return "Artifacts: " + printable(folder.string()) + '\n';
  } catch (const std::exception& error) {
    return "No artifacts: " + printable(error.what()) + '\n';
  }
}

}  // namespace mini_broker::cli
