#include "mini_broker/cli/broker_settings.hpp"

#include <unistd.h>

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/base/properties.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/core/config.hpp"

namespace mini_broker::cli {

void read_broker_settings(const SettingArguments& arguments, Settings& settings) {
  for (const std::string& path : arguments.files) {
    json::at_place(printable(path), [&] {
      for (auto& [name, value] : parse_properties(json::read_file(path, max_properties_bytes))) {
        refuse_if(check_broker_setting(name, value));
        settings[name] = std::move(value);
      }
    });
  }
  for (char** entry = environ; arguments.from_environment && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view variable = text.substr(0, text.find('='));
    const auto name = setting_of_variable(variable);
    if (!name || variable == text) continue;
    const std::string& value = settings[*name] = text.substr(variable.size() + 1);
    json::at_place(printable(variable), [&] { refuse_if(check_broker_setting(*name, value)); });
  }
  for (const std::string& text : arguments.pairs) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw UsageError("--config: expected KEY=VALUE, found " + json::quote(text) +
                       "; give a file with --config-file");
    }
    settings[text.substr(0, equals)] = text.substr(equals + 1);
  }
}

void tell_ignored_settings(const Settings& settings) {
  for (const auto& [name, value] : settings) refuse_if(check_broker_setting(name, value));
  if (const auto ignored = ignored_settings(settings); !ignored.empty())
    tell(
        printable(fmt::format("these settings have no effect here: {}", fmt::join(ignored, ", "))));
}

void tell_of_too_few_nodes(const ClusterOptions& options) {
  const auto given = options.config.find("default.replication.factor");
  if (given == options.config.end() || setting_number(given->second) <= options.brokers) return;
  tell(
      fmt::format("default.replication.factor is {0}, so topics that leave it to the broker "
                  "cannot be created without --brokers {0}",
                  *setting_number(given->second)));
}

}  // namespace mini_broker::cli
