#pragma once

#include <optional>
#include <string>

#include <mini_broker/explore.hpp>
#include <mini_broker/pact/folder.hpp>

#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/runs/command_run.hpp"

namespace mini_broker::cli {

struct ExploreRequest {
  ClusterPlan plan;
  // With no command, the caller is the runner, and only the timeout counts.
  CommandPlan job;
  ExploreOptions options;
  // Run alone, in place of an exploration.
  std::optional<Schedule> replay;
  std::string junit_file;
  std::string artifacts;
  std::string test{};
  std::string (*as_code)(const Schedule&) = to_cpp;
  // It gives the faults, and the records of `pact_topic`.
  std::optional<pact::Pact> pact;
  std::string pact_topic;
  // Where the result is recorded.
  std::optional<pact::PactFolder> pact_folder;
};

// Explores or replays, saves what failed, and reports it.
ExitStatus explore_job(const ExploreRequest& request);

}  // namespace mini_broker::cli
