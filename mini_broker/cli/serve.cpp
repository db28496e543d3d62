#include <csignal>
#include <cstddef>
#include <ctime>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/final_trace.hpp"
#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/control/server.hpp"

namespace mini_broker::cli {
namespace {

struct ServeArguments {
  ClusterArguments cluster;
  int port = 9092;
  int control_port = 0;
  std::string history_file;
};

// Threads inherit the mask, so this must come before any is started.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void announce(const Cluster& cluster, const control::Server& control) {
  std::cout << fmt::format(R"({{"bootstrap": "{}", "control": "{}"}})", cluster.bootstrap(),
                           control.url())
            << '\n';
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

void show_failures_until(const sigset_t& stop_signals, const Cluster& cluster) {
  constexpr timespec interval{.tv_sec = 0, .tv_nsec = 500'000'000};
  std::size_t shown = 0;
  for (bool stopping = false; !stopping;) {
    stopping = sigtimedwait(&stop_signals, nullptr, &interval) > 0;
    const std::vector<Failure> failures = cluster.failures();
    for (; shown < failures.size(); ++shown) tell(failures[shown].message);
  }
}

ExitStatus serve(const ServeArguments& arguments) {
  ClusterPlan plan = plan_cluster(arguments.cluster);
  plan.options.port = arguments.port;
  plan.options.history_file = arguments.history_file;

  const sigset_t stop_signals = block_stop_signals();
  const std::unique_ptr<Cluster> cluster = start_cluster(plan);
  const control::Server control(*cluster, arguments.control_port);
  announce(*cluster, control);

  show_failures_until(stop_signals, *cluster);
  for (const Failure& unfired : cluster->unfired_rules()) tell(unfired.message);
  export_final_trace(*cluster, control, {});
  return ExitStatus::passed;
}

}  // namespace

Command serve_command(CLI::App& app) {
  constexpr int max_port = 65535;
  const auto arguments = std::make_shared<ServeArguments>();
  add_number_option(app, "--port", arguments->port,
                    "The port of node 1; the others follow it, and 0 means any (default 9092)", 0,
                    max_port);
  add_number_option(app, "--control-port", arguments->control_port,
                    "The port for HTTP calls (default 0, which means any)", 0, max_port);
  add_cluster_options(app, arguments->cluster);
  app.add_option("--history", arguments->history_file, "Write each event as a line of JSON")
      ->type_name("FILE");
  return [arguments] { return serve(*arguments); };
}

}  // namespace mini_broker::cli
