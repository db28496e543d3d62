#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/explore.hpp>

#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/runs/checks.hpp"

namespace mini_broker::cli {

// A command, what ends a run of it, and what gives the verdict.
struct CommandPlan {
  std::vector<std::string> command;
  // Once each has held in turn, the command gets SIGTERM. With none, it exits by itself.
  std::vector<Condition> until;
  // For the shell, after the command has ended.
  std::string verify;
  runs::Checks checks;
  std::optional<std::chrono::milliseconds> timeout;
  // The same on the virtual clock, where `timeout` is the bound in real time.
  std::optional<std::chrono::milliseconds> virtual_timeout;
  std::chrono::milliseconds stop_timeout = std::chrono::seconds{10};
  int instances = 1;
  bool restart_on_exit = false;
  // The user has asked for crashes, though the command ends by itself.
  bool may_crash = false;
  bool allow_idle = false;
  // Shows output only as part of a failure.
  bool quiet = false;
};

struct RunNotes {
  // What the checker has to add.
  std::string checks;
  // Why the virtual clock did not apply, and whether it did to none of the clients.
  std::string clock;
  bool was_all_in_real_time = false;
};

// Runs the job once on a fresh cluster, and tells the trial of each failure. Throws UsageError if
// the command cannot start.
RunNotes run_planned(const CommandPlan& job, const ClusterPlan& plan, Trial& trial);

}  // namespace mini_broker::cli
