#include <csignal>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/contract.hpp"
#include "mini_broker/history/text.hpp"

namespace mini_broker::cli {
namespace {

ExitStatus run_program(int argc, char** argv) {
  CLI::App app("A Kafka-compatible cluster for tests, with faults at exact points", "mini-broker");
  app.set_version_flag("--version", "mini-broker " MINI_BROKER_VERSION);
  app.require_subcommand(0, 1);

  std::map<std::string, Command> commands;
  const auto add = [&](const char* name, const char* description, Command (*declare)(CLI::App&)) {
    commands[name] = declare(*app.add_subcommand(name, description));
  };
  add("serve", "Run a cluster until Ctrl-C", serve_command);
  add("contract", "Verify pacts, and answer can-i-deploy", contract_command);

  try {
    app.parse(argc, argv);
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
