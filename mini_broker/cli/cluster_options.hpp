#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>
#include <mini_broker/json.hpp>

#include "mini_broker/cli/broker_settings.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/support/seed_schemas.hpp"
#include "mini_broker/cli/support/seeds.hpp"
#include "mini_broker/cli/support/topic_contracts.hpp"

// The options that describe a cluster, for every command that starts one.
namespace mini_broker::cli {

struct ClusterArguments {
  std::optional<int> brokers;
  // Unless the option or the scenario says otherwise.
  int usual_brokers = 1;
  std::optional<std::uint64_t> seed;
  std::string clock = "real";
  std::vector<std::string> topics;
  SettingArguments settings;
  std::string kafka_version;
  std::optional<std::string> scenario_file;
  std::vector<std::string> record_files;
  std::vector<std::string> value_files;
  std::vector<std::string> schema_files;
  std::vector<std::string> users;
  // Three words for each ACL.
  std::vector<std::string> allowed;
  std::vector<std::string> denied;
  bool no_parked_heartbeats = false;
  bool tls = false;
  bool mutual_tls = false;
  std::string tls_dir;
  ContractArguments contracts;
};

// `arguments` must outlive the parsing.
void add_cluster_options(CLI::App& app, ClusterArguments& arguments);

// The arguments and their scenario file, read once for any number of clusters.
struct ClusterPlan {
  // The file's, overridden by the command line's.
  ClusterOptions options;
  std::vector<ScenarioTopic> topics;
  // Those of `topics` that were given by name alone.
  std::set<std::string> topics_of_any_size;
  std::vector<Action> acls;
  // The seeds go in between the scenario's topics and the rest of it.
  Scenario scenario_topics;
  Seeds seeds;
  Scenario scenario;
  SeedSchemas schemas;
  // A binding must end before its cluster, so `start_cluster` makes none.
  TopicContracts contracts;
  // For messages.
  std::string scenario_file;
  std::string scenario_text;
};

// Both throw UsageError, which names the option or the place in the file.
ClusterPlan plan_cluster(const ClusterArguments& arguments);
std::unique_ptr<Cluster> start_cluster(const ClusterPlan& plan);

}  // namespace mini_broker::cli
