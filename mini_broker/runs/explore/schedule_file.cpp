#include <mini_broker/explore.hpp>

#include <mini_broker/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/file.hpp"
#include "mini_broker/base/json/source_text.hpp"

namespace mini_broker {

Schedule read_schedule(const std::filesystem::path& file) {
  return json::with_file(file, [&](const std::string& text) {
    Schedule schedule{file.string(), scenario_from_json(text).rules};
    if (schedule.rules.empty()) refuse("the scenario has no rules");
    return schedule;
  });
}

void save_schedule(const Schedule& schedule, const std::filesystem::path& file) {
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
  write_file(file, to_json(Scenario{.rules = schedule.rules}) + '\n');
}

}  // namespace mini_broker
