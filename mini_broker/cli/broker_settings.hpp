#pragma once

#include <string>
#include <vector>

#include <mini_broker/options.hpp>

namespace mini_broker::cli {

// Where broker settings come from. Each overrides those above it.
struct SettingArguments {
  std::vector<std::string> files;
  bool from_environment = false;
  std::vector<std::string> pairs;
};

// These two throw UsageError.
void read_broker_settings(const SettingArguments& arguments, Settings& settings);
void tell_ignored_settings(const Settings& settings);

// Keeps the listeners' names and security, but not their addresses. Those would clash between runs,
// and an advertised one may be that of a real cluster.
void use_free_local_ports(ClusterOptions& options);

// A production file's replication factor would otherwise fail without a word.
void tell_of_too_few_nodes(const ClusterOptions& options);

}  // namespace mini_broker::cli
