#include "mini_broker/runtime/scenario.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/cluster.hpp>
#include <mini_broker/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

std::uint64_t read_seed(const Input& input) {
  if (input.value().is_number_unsigned()) return input.value().get<std::uint64_t>();
  return static_cast<std::uint64_t>(input.number(0));
}

Json write_topic(const ScenarioTopic& topic) {
  Json object;
  object["name"] = encode_name(topic.name);
  object["partitions"] = topic.options.partitions;
  if (topic.options.replicas != 0) object["replicas"] = topic.options.replicas;
  if (!topic.options.config.empty()) object["config"] = write_settings(topic.options.config);
  if (!topic.records.empty()) object["records"] = write_messages(topic.records);
  return object;
}

template <class Entry, class Apply>
void apply_each(const std::string& list, const std::vector<Entry>& entries, const Apply& apply) {
  for (std::size_t index = 0; index < entries.size(); ++index) {
    at_place(Path().then(list).then(index), [&] { apply(entries[index]); });
  }
}

}  // namespace

RuleSpec with_cluster_numbers(RuleSpec rule, const std::vector<Rule>& declared) {
  const auto after = rule.when.fields.find("after");
  if (after == rule.when.fields.end()) return rule;
  const auto* number = std::get_if<std::int64_t>(&after->second);
  if (number == nullptr || *number < 1 || *number > std::ssize(declared)) {
    throw UsageError("\"after\" must be the number of an earlier rule, counted from 1");
  }
  after->second = std::int64_t{declared[*number - 1].id};
  return rule;
}

ScenarioTopic read_topic(const Input& input) {
  input.allow_only({"name", "partitions", "replicas", "config", "records"});
  ScenarioTopic topic{.name = input.at("name").name()};
  TopicOptions& options = topic.options;
  if (const auto field = input.find("partitions")) options.partitions = field->small_number(1);
  if (const auto field = input.find("replicas")) options.replicas = field->small_number(1);
  if (const auto field = input.find("config")) options.config = read_settings(*field);
  if (const auto field = input.find("records")) {
    topic.records = field->list([&](const Input& record) {
      Message message = read_message(record);
      if (message.partition >= options.partitions) {
        record.at("partition")
            .refuse_all_but(fmt::format("a partition from 0 to {}", options.partitions - 1));
      }
      return message;
    });
  }
  return topic;
}

void create_filled(const ScenarioTopic& topic, Cluster& cluster) {
  const Topic created = cluster.create_topic(topic.name, topic.options);
  if (!topic.records.empty()) created.append(topic.records);
}

void apply_scenario_but(const std::set<std::string>& topics, const Scenario& scenario,
                        Cluster& cluster) {
  apply_each("topics", scenario.topics, [&](const ScenarioTopic& topic) {
    if (!topics.contains(topic.name)) create_filled(topic, cluster);
  });
  apply_each("actions", scenario.actions, [&](const Action& action) { cluster.perform(action); });
  std::vector<Rule> declared;
  apply_each("rules", scenario.rules, [&](const RuleSpec& rule) {
    declared.push_back(cluster.add_rule(with_cluster_numbers(rule, declared)));
  });
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const Scenario& scenario) {
  json::Json object = json::Json::object();
  if (scenario.brokers) object["brokers"] = *scenario.brokers;
  if (scenario.seed) object["seed"] = *scenario.seed;
  if (scenario.replays) object["replays"] = *scenario.replays;
  if (!scenario.config.empty()) object["config"] = json::write_settings(scenario.config);
  for (const auto& topic : scenario.topics) object["topics"].push_back(json::write_topic(topic));
  for (const auto& step : scenario.actions) object["actions"].push_back(json::write_action(step));
  for (const auto& rule : scenario.rules) object["rules"].push_back(json::write_rule(rule));
  return json::indented(object);
}

Scenario scenario_from_json(std::string_view text) {
  const json::Json document = json::parse(text);
  const json::Input input(document);
  input.allow_only({"brokers", "seed", "config", "topics", "actions", "rules", "replays"});
  Scenario scenario;
  if (const auto field = input.find("brokers")) scenario.brokers = field->small_number(1);
  if (const auto field = input.find("seed")) scenario.seed = json::read_seed(*field);
  if (const auto field = input.find("replays")) scenario.replays = field->small_number(1);
  if (const auto field = input.find("config")) scenario.config = json::read_settings(*field);
  if (const auto field = input.find("topics")) scenario.topics = field->list(json::read_topic);
  if (const auto field = input.find("actions")) scenario.actions = field->list(json::read_action);
  if (const auto field = input.find("rules")) scenario.rules = field->list(json::read_rule);
  return scenario;
}

ClusterOptions options_for(const Scenario& scenario, ClusterOptions base) {
  base.brokers = scenario.brokers.value_or(base.brokers);
  base.seed = scenario.seed.value_or(base.seed);
  for (const auto& [key, value] : scenario.config) base.config[key] = value;
  return base;
}

void apply_scenario(const Scenario& scenario, Cluster& cluster) {
  json::apply_scenario_but({}, scenario, cluster);
}

}  // namespace mini_broker
