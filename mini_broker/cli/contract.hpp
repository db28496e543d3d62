#pragma once

#include <string>
#include <vector>

#include <CLI/App.hpp>
#include <mini_broker/pact.hpp>

#include "mini_broker/cli/commands.hpp"

// The `contract` command and what its subcommands share.
namespace mini_broker::cli {

Command contract_command(CLI::App& app);
Command contract_verify_command(CLI::App& app);

// Pacts that are named as files, or selected from a pact folder.
struct PactSource {
  std::vector<std::string> files;
  bool strict = false;
  std::string folder;
  std::string provider;
  pact::Selection selection;
  std::string consumer;
  std::string consumer_version;

  // Returns the --folder option.
  CLI::Option* declare(CLI::App& app);
  [[nodiscard]] std::vector<pact::Pact> load() const;
};

}  // namespace mini_broker::cli
