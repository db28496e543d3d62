#include "mini_broker/cli/cluster_options.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <CLI/CLI.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/disagreements.hpp"
#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/core/security/authorizer.hpp"
#include "mini_broker/core/topology/listeners.hpp"
#include "mini_broker/runtime/scenario.hpp"

namespace mini_broker::cli {
namespace {

ScenarioTopic parse_topic(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 3) {
    throw UsageError("--topic: expected NAME[:PARTITIONS[:REPLICAS]], found " + json::quote(text));
  }
  ScenarioTopic topic{.name = parts.front()};
  if (parts.size() > 1) topic.options.partitions = parse_number("--topic PARTITIONS", parts[1], 1);
  if (parts.size() > 2) topic.options.replicas = parse_number("--topic REPLICAS", parts[2], 1);
  return topic;
}

void add_user(const std::string& text, Settings& users) {
  // The text may be a password, so no message repeats it.
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) throw UsageError("--user: expected NAME:PASSWORD");
  const std::string name = text.substr(0, colon);
  if (!users.emplace(name, text.substr(colon + 1)).second)
    throw UsageError("--user: " + json::quote(name) + " is given twice");
}

void read_seeds(const ClusterArguments& arguments, ClusterPlan& plan) {
  for (const auto* topics : {&plan.topics, &plan.scenario_topics.topics}) {
    for (const ScenarioTopic& topic : *topics)
      plan.seeds.expect_topic(topic.name, topic.options.partitions);
  }
  for (const std::string& file : arguments.record_files)
    plan.seeds.read(file, json::LineForm::record);
  for (const std::string& file : arguments.value_files)
    plan.seeds.read(file, json::LineForm::value);
}

void add_acl_options(CLI::App& app, ClusterArguments& arguments) {
  const auto add = [&](const char* name, std::vector<std::string>& words, const char* help) {
    app.add_option(name, words, help)
        ->type_size(3)
        ->type_name("USER OPERATION RESOURCE")
        ->allow_extra_args(false);
  };
  add("--allow", arguments.allowed, "Enforce ACLs, and add one such as: alice Read topic:orders");
  add("--deny", arguments.denied, "The same, for an ACL that denies");
}

void plan_acls(const std::string& action, const std::vector<std::string>& words,
               ClusterPlan& plan) {
  if (words.size() % 3 != 0) throw UsageError("--" + action + ": expected USER OPERATION RESOURCE");
  for (std::size_t i = 0; i < words.size(); i += 3) {
    plan.options.config.try_emplace("authorizer.class.name", standard_authorizer);
    plan.acls.push_back(
        {action,
         {{"principal", words[i]}, {"operation", words[i + 1]}, {"resource", words[i + 2]}}});
  }
}

void add_contract_options(CLI::App& app, ContractArguments& arguments) {
  CLI::Option* contract =
      app.add_option("--contract", arguments.bindings,
                     "Check produced records against a pact, or a pact folder's live consumers")
          ->type_name("TOPIC=PATH")
          ->allow_extra_args(false);
  app.add_option("--contract-provider", arguments.provider,
                 "Whose pacts to take from the folder (default: the topic's name)")
      ->type_name("NAME");
  app.add_option("--contract-environment", arguments.environment,
                 "Take only the consumers that are live there")
      ->type_name("NAME");
  app.add_option("--contract-type-at", arguments.options.type_at,
                 "What tells a record's type: $.FIELD or metadata.NAME")
      ->type_name("PLACE")
      ->needs(contract);
  app.add_flag("--contract-allow-unclaimed", arguments.options.allow_unclaimed,
               "Let through the types that no consumer reads")
      ->needs(contract);
  app.add_flag("--contract-reject", arguments.options.reject,
               "Answer a violation with INVALID_RECORD")
      ->needs(contract);
}

}  // namespace

void add_cluster_options(CLI::App& app, ClusterArguments& arguments) {
  add_number_option(app, "--brokers", arguments.brokers,
                    fmt::format("How many nodes (default {})", arguments.usual_brokers), 1);
  app.add_option("--topic", arguments.topics, "Create a topic; may be repeated")
      ->type_name("NAME[:PARTITIONS[:REPLICAS]]")
      ->allow_extra_args(false);
  app.add_option("--config", arguments.settings.pairs,
                 "A broker setting by Kafka's name; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--config-file", arguments.settings.files,
                 "Broker settings from a server.properties")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_flag("--config-env", arguments.settings.from_environment,
               "Broker settings from KAFKA_* variables, as in Kafka's container images");
  app.add_option("--kafka-version", arguments.kafka_version,
                 "Offer only the APIs of this Kafka release, from 2.1 on")
      ->type_name("RELEASE");
  app.add_option_function<std::string>(
         "--scenario", [&arguments](const std::string& path) { arguments.scenario_file = path; },
         "Topics, records and rules, as JSON")
      ->type_name("FILE");
  app.add_option("--records", arguments.record_files,
                 "Append records from JSON Lines, such as {\"key\": \"k\", \"value\": \"v\"}")
      ->type_name("[TOPIC=]FILE")
      ->allow_extra_args(false);
  app.add_option("--values", arguments.value_files, "Append each line of JSON as a record's value")
      ->type_name("TOPIC=FILE")
      ->allow_extra_args(false);
  app.add_option("--schema", arguments.schema_files,
                 "Register a .avsc, .proto or .json file; ids count from 1")
      ->type_name("SUBJECT=FILE")
      ->allow_extra_args(false);
  add_number_option(app, "--seed", arguments.seed, "The source of every generated id (default 1)",
                    std::uint64_t{0});
  app.add_option(
         "--clock", arguments.clock,
         fmt::format("The cluster's clock: real, manual or virtual (default {})", arguments.clock))
      ->check(CLI::IsMember({"real", "manual", "virtual"}).description(""))
      ->type_name("NAME");
  app.add_flag("--no-parked-heartbeats", arguments.no_parked_heartbeats,
               "Answer each heartbeat at once, so that members hear as late as in Kafka");
  app.add_option("--user", arguments.users, "Require SASL, and let this user in; may be repeated")
      ->type_name("NAME:PASSWORD")
      ->allow_extra_args(false);
  app.add_flag("--tls", arguments.tls, "Require TLS, with a newly generated CA");
  app.add_flag("--mutual-tls", arguments.mutual_tls, "As --tls, and require a client certificate");
  app.add_option("--tls-dir", arguments.tls_dir, "Write ca.pem and the client's files here")
      ->type_name("DIR");
  add_acl_options(app, arguments);
  add_contract_options(app, arguments.contracts);
}

ClusterPlan plan_cluster(const ClusterArguments& arguments) {
  ClusterPlan plan;
  if (const auto& path = arguments.scenario_file) {
    plan.scenario_file = printable(*path);
    plan.scenario_text = json::at_place(plan.scenario_file, [&] { return json::read_file(*path); });
    plan.scenario = json::in_file(plan.scenario_file, plan.scenario_text,
                                  [&] { return scenario_from_json(plan.scenario_text); });
  }
  plan.options = options_for(plan.scenario, {.brokers = arguments.usual_brokers});
  plan.options.brokers = arguments.brokers.value_or(plan.options.brokers);
  plan.options.seed = arguments.seed.value_or(plan.options.seed);
  plan.options.clock = arguments.clock == "real" ? ClockMode::real : ClockMode::manual;
  if (arguments.clock == "virtual") plan.options.clock = ClockMode::virtual_time;
  read_broker_settings(arguments.settings, plan.options.config);
  plan.options.kafka_version = arguments.kafka_version;
  for (const std::string& user : arguments.users) add_user(user, plan.options.users);
  plan.options.parks_heartbeats = !arguments.no_parked_heartbeats;
  if (arguments.tls) plan.options.tls = Tls::on;
  if (arguments.mutual_tls) plan.options.tls = Tls::mutual;
  plan.options.tls_dir = arguments.tls_dir;
  const auto has_tls = [](const ListenerPlan& listener) { return listener.tls != Tls::off; };
  if (!arguments.tls_dir.empty() && std::ranges::none_of(plan_listeners(plan.options), has_tls))
    throw UsageError("--tls-dir needs --tls or --mutual-tls, or a listener with SSL");
  for (const std::string& topic : arguments.topics) {
    plan.topics.push_back(parse_topic(topic));
    if (plan.topics.back().name == topic) plan.topics_of_any_size.insert(topic);
  }
  plan.scenario_topics.topics = std::exchange(plan.scenario.topics, {});
  plan_acls("allow", arguments.allowed, plan);
  plan_acls("deny", arguments.denied, plan);
  read_seeds(arguments, plan);
  plan.schemas.read(arguments.schema_files);
  plan.contracts.read(arguments.contracts);
  tell_ignored_settings(plan.options.config);
  return plan;
}

std::unique_ptr<Cluster> start_cluster(const ClusterPlan& plan) {
  auto cluster = std::make_unique<Cluster>(plan.options);
  // What came from a data folder is left alone.
  std::set<std::string> kept;
  if (plan.options.storage) {
    for (const auto& entry : cluster->snapshot().topics) kept.insert(entry.first);
    for (const std::string& line : disagreements(plan, *cluster)) tell(printable(line));
  }
  for (const ScenarioTopic& topic : plan.topics) {
    if (kept.contains(topic.name)) continue;
    json::at_place("--topic", [&] { cluster->create_topic(topic.name, topic.options); });
  }
  for (const Action& acl : plan.acls)
    json::at_place("--" + acl.name, [&] { cluster->perform(acl); });
  const auto apply = [&](const Scenario& part) {
    json::in_file(plan.scenario_file, plan.scenario_text,
                  [&] { json::apply_scenario_but(kept, part, *cluster); });
  };
  apply(plan.scenario_topics);
  plan.seeds.apply(*cluster, kept);
  apply(plan.scenario);
  return cluster;
}

}  // namespace mini_broker::cli
