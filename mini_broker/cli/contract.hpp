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

// Pacts that are named as files, or selected from a pact folder or a Pact Broker.
struct PactSource {
  std::vector<std::string> files;
  bool strict = false;
  std::string folder;
  std::string provider;
  pact::Selection selection;
  std::string consumer;
  std::string consumer_version;
  std::string broker;
  pact::BrokerSelection broker_selection;

  void declare(CLI::App& app);
  void declare_broker(CLI::App& app);
  [[nodiscard]] std::vector<pact::Pact> load() const;
};

}  // namespace mini_broker::cli
