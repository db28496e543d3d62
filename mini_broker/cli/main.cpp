#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/contract.hpp"

namespace mini_broker::cli {
namespace {

// CLI11 would read a word such as "[a,b]" as a list, so a command's words go round its parser, each
// behind a mark.
void parse_keeping_command(CLI::App& app, std::vector<std::string> words) {
  const auto named = app.get_subcommands([&](const CLI::App* subcommand) {
    return !words.empty() && subcommand->get_name() == words.front();
  });
  CLI::Option* const command =
      named.empty() ? nullptr : named.front()->get_option_no_throw("COMMAND");
  const auto dashes = command == nullptr ? words.end() : std::ranges::find(words, "--");
  app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
  if (dashes == words.end()) return;
  for (auto word = dashes + 1; word != words.end(); ++word)
    command->add_result(verbatim_mark + *word);
}

// Recent versions of CLI11 refill a footer, and drop the indentation of its examples.
template <class Formatter>
void keep_footers_as_written([[maybe_unused]] Formatter& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); })
    formatter.enable_footer_formatting(false);
}

ExitStatus run_program(int argc, char** argv) {
  CLI::App app("A Kafka-compatible cluster for tests, with faults at exact points", "mini-broker");
  app.set_version_flag("--version", "mini-broker " MINI_BROKER_VERSION);
  app.require_subcommand(0, 1);
  keep_footers_as_written(*app.get_formatter());

  std::map<std::string, Command> commands;
  const auto add = [&](const char* name, const char* description, Command (*declare)(CLI::App&)) {
    commands[name] = declare(*app.add_subcommand(name, description));
  };
  add("serve", "Run a cluster until Ctrl-C", serve_command);
  add("contract", "Verify pacts, and answer can-i-deploy", contract_command);
  add("run", "Run a command against a cluster of its own", run_command);
  add("explore", "Run a command again under each fault at each point", explore_command);
  add("status", "Show the nodes, partitions, groups and lag of a running cluster", status_command);
  add("rebalance", "Start a rebalance of a group", rebalance_command);
  add("evict", "Remove a member from its group, as a session timeout does", evict_command);
  add("move-leader", "Move the leader of a partition", move_leader_command);
  add("reassign", "Move a partition to other nodes", reassign_command);
  add("do", "Perform any other action", do_command);
  add("records", "Print the records of a topic or partition", records_command);
  add("wait", "Wait until a condition holds; the status is 1 if it does not", wait_command);
  add("snapshot", "Print leaders, replicas, assignments and offsets as JSON", snapshot_command);
  add("diff", "Compare two snapshots; the status is 1 if they differ", diff_command);
  add("report", "Print the timeline and the checker's findings", report_command);
  // Set last, since a subcommand would inherit it.
  app.footer(R"(
Examples:
  mini-broker serve --brokers 3 --topic orders:12
  mini-broker evict billing
  mini-broker explore --records orders=orders.jsonl --until drained:billing -- ./billing-service

`mini-broker SUBCOMMAND --help` has the options of each.
Exit status: 0 passed, 1 a check failed, 2 bad usage or input, 130 interrupted.)");

  try {
    parse_keeping_command(app, {argv + 1, argv + argc});
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::passed;
  } catch (const CLI::ParseError& error) {
    tell(printable(error.what()) + " (see --help)");
    return ExitStatus::bad_input;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return ExitStatus::bad_input;
  }
  return commands.at(app.get_subcommands().front()->get_name())();
}

}  // namespace

void print(std::string_view text) {
  if (!(std::cout << text << std::flush))
    throw std::runtime_error("cannot write to standard output");
}

void tell(std::string_view message) { std::cerr << fmt::format("mini-broker: {}\n", message); }

}  // namespace mini_broker::cli

int main(int argc, char** argv) {
  namespace cli = mini_broker::cli;
  // Whoever started the program may close its output after the first line.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return static_cast<int>(cli::run_program(argc, argv));
  } catch (const std::exception& error) {
    cli::tell(error.what());
    return static_cast<int>(cli::ExitStatus::bad_input);
  }
}
