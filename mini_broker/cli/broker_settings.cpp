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
#include "mini_broker/core/topology/listeners.hpp"

namespace mini_broker::cli {
namespace {

// Several at once, so that a production file does not take a start for each.
void refuse_all(std::vector<std::string> causes) {
  constexpr std::size_t most_shown = 10;
  if (causes.empty()) return;
  if (causes.size() > most_shown) {
    causes[most_shown] = fmt::format("and {} more", causes.size() - most_shown);
    causes.resize(most_shown + 1);
  }
  refuse("{}", fmt::join(causes, " | "));
}

}  // namespace

void read_broker_settings(const SettingArguments& arguments, Settings& settings) {
  for (const std::string& path : arguments.files) {
    json::at_place(printable(path), [&] {
      std::vector<std::string> causes;
      for (auto& [name, value] : parse_properties(json::read_file(path, max_properties_bytes))) {
        if (Refusal refusal = check_broker_setting(name, value))
          causes.push_back(std::move(refusal.reason));
        settings[name] = std::move(value);
      }
      refuse_all(causes);
    });
  }
  std::vector<std::string> causes;
  for (char** entry = environ; arguments.from_environment && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view variable = text.substr(0, text.find('='));
    const auto name = setting_of_variable(variable);
    if (!name || variable == text) continue;
    const std::string& value = settings[*name] = text.substr(variable.size() + 1);
    if (const Refusal refusal = check_broker_setting(*name, value))
      causes.push_back(fmt::format("{}: {}", printable(variable), refusal.reason));
  }
  refuse_all(causes);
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

void use_free_local_ports(ClusterOptions& options) {
  Settings& settings = options.config;
  if (!settings.contains("listeners") && !settings.contains("advertised.listeners")) return;
  std::vector<std::string> listeners;
  for (const ListenerPlan& listener : plan_listeners(options))
    listeners.push_back(listener.name + "://:0");
  settings["listeners"] = fmt::format("{}", fmt::join(listeners, ","));
  settings.erase("advertised.listeners");
  // The listener for the command is first already, and this could only displace it.
  settings.erase("inter.broker.listener.name");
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
