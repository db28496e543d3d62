#include <mini_broker/explore.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/file.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker {

Schedule read_schedule(const std::filesystem::path& file) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(file, ignored);
  return json::with_file(is_folder ? file / "schedule.json" : file, [&](const std::string& text) {
    const Scenario scenario = scenario_from_json(text);
    Schedule schedule{file.string(), scenario.rules, scenario.replays.value_or(1)};
    if (schedule.rules.empty()) refuse("the scenario has no rules");
    return schedule;
  });
}

std::string to_scenario(const Schedule& schedule) {
  // One action on each line, since people read it too.
  std::vector<std::string> rules;
  for (const RuleSpec& rule : schedule.rules) {
    std::vector<std::string> actions;
    for (const Action& action : rule.then)
      actions.push_back(json::compact(json::write_action(action)));
    rules.push_back(fmt::format("  {{\"when\": {}, \"then\": [\n    {}]}}",
                                json::compact(json::write_rule(rule).at("when")),
                                fmt::join(actions, ",\n    ")));
  }
  const int replays = schedule.replays;
  return fmt::format("{{{}\"rules\": [\n{}]}}\n",
                     replays > 1 ? fmt::format("\"replays\": {}, ", replays) : "",
                     fmt::join(rules, ",\n"));
}

void save_schedule(const Schedule& schedule, const std::filesystem::path& file) {
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
  write_file(file, to_scenario(schedule));
}

}  // namespace mini_broker
