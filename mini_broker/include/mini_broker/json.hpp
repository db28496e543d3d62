#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/history.hpp>
#include <mini_broker/options.hpp>
#include <mini_broker/report.hpp>
#include <mini_broker/snapshot.hpp>
#include <mini_broker/term.hpp>

// The JSON forms that the program and its HTTP calls use. See docs/http.md.
namespace mini_broker {

class Cluster;

struct ScenarioTopic {
  std::string name;
  TopicOptions options;
  std::vector<Message> records;
};

// The set-up of a cluster, as data.
struct Scenario {
  std::optional<int> brokers;
  std::optional<std::uint64_t> seed;
  Settings config;
  std::vector<ScenarioTopic> topics;
  // Performed once the topics are filled, before any rule is declared.
  std::vector<Action> actions;
  // Here `after` counts within this list, from 1.
  std::vector<RuleSpec> rules;
  // For a saved schedule. See Schedule::replays.
  std::optional<int> replays{};
};

std::string to_json(const Snapshot& snapshot);
std::string to_json(const History& history);
std::string to_json(const Report& report);
std::string to_json(const RuleSpec& rule);
std::string to_json(const Scenario& scenario);

// These throw UsageError, which names the field and the valid choices.
Snapshot snapshot_from_json(std::string_view text);
RuleSpec rule_from_json(std::string_view text);
Scenario scenario_from_json(std::string_view text);

// `base`, with whatever the scenario sets.
ClusterOptions options_for(const Scenario& scenario, ClusterOptions base = {});

// Creates the topics, performs the actions and declares the rules. UsageError names the entry that
// the cluster refused; the entries before it stay applied.
void apply_scenario(const Scenario& scenario, Cluster& cluster);

}  // namespace mini_broker
