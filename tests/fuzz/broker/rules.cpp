#include <mini_broker/json.hpp>
#include <nlohmann/json.hpp>

#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/model/json/records_file.hpp"
#include "tests/fuzz/broker/scene.hpp"
#include "tests/fuzz/target.hpp"

// An input is a scenario, one other document, and the choices of the clients.
namespace mini_broker::fuzz {
namespace {

// As apply_scenario, which needs sockets, but an entry that is refused does not end it.
void stage_scenario(const Scenario& scenario, Script& script) {
  for (const auto& topic : scenario.topics) {
    accepts([&] {
      const TopicOptions& options = topic.options;
      script.create_topic(topic.name, options.partitions, std::max(options.replicas, 1),
                          options.config);
      script.perform(append(topic.name, topic.records));
    });
  }
  for (const Action& action : scenario.actions) accepts([&] { script.perform(action); });
  for (const RuleSpec& rule : scenario.rules) accepts([&] { script.broker.rules.declare(rule); });
  script.settle();
}

void run_rules(std::string_view input) {
  const std::string_view text = take_document(input);
  const std::string_view other = take_document(input);
  accepts([&] { snapshot_from_json(other); });
  accepts([&] { json::read_record_lines(other, json::LineForm::record, [](const auto&) {}); });
  Scenario scenario;
  if (!accepts([&] { scenario = scenario_from_json(text); })) return;
  const std::string written = to_json(scenario);
  expect(to_json(scenario_from_json(written)) == written, "a scenario reads back");

  Choices choices(input);
  std::optional<Scene> scene;
  if (!accepts([&] { scene.emplace(options_for(scenario, {.debug = false}), choices); })) return;
  stage_scenario(scenario, scene->script);
  scene->play();
  accepts([&] {
    const json::Json condition = json::parse(other);
    static_cast<void>(scene->script.holds(json::read_condition(json::Input(condition))));
  });
  scene->finish();
}

// A condition, or now and then a snapshot or a line of a records file.
std::string other_document(int count, Choices& choices) {
  if (count % 16 == 0) {
    Scene scene({.brokers = 2, .debug = false}, choices);
    scene.create_topics();
    scene.script.stable_group("g", {{"a", {{"orders", {0}}}}});
    scene.script.perform(commit("g", {"orders", 0}, Offset{1}));
    return to_json(scene.script.broker.snapshot());
  }
  if (count % 16 == 1) return R"({"topic":"t","key":{"id":1},"value":"v","headers":{"h":"1"}})";
  Action as_action;
  static_cast<Term&>(as_action) = any_term(TermKind::condition, choices);
  json::Json condition = json::write_action(as_action);
  condition["condition"] = as_action.name;
  condition.erase("do");
  return json::compact(condition);
}

Seeds rule_seeds(Random& random) {
  Seeds seeds;
  for (int count = 0; seeds.size() < 150; ++count) {
    const std::string bytes = random_bytes(random, 300);
    Choices choices(bytes);
    Scenario scenario{3, 1, {}, {{"orders", {2, 3}, numbered(2)}}};
    if (choices.one_in(8)) scenario.config = any_settings(false, choices);
    if (choices.one_in(2))
      scenario.topics.push_back({"keyed", {1, 1, any_settings(true, choices)}});
    for (int entry = 0; entry < 2; ++entry) {
      static_cast<Term&>(scenario.actions.emplace_back()) = any_term(TermKind::action, choices);
      scenario.rules.push_back(any_rule(choices));
    }
    const std::string text = json::compact(json::parse(to_json(scenario)));
    if (!accepts([&] { scenario_from_json(text); })) continue;
    seeds.push_back(text + '\0' + other_document(count, choices) + '\0' +
                    random_bytes(random, 150));
  }
  return seeds;
}

}  // namespace

FuzzTarget rules_target() { return {"rules", run_rules, rule_seeds, 2}; }

}  // namespace mini_broker::fuzz
