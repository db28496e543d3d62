#include "protocol/messages/describe_configs.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/config_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeConfigsRequest;
using protocol::DescribeConfigsResponse;

using DescribedSetting = DescribeConfigsResponse::Config;

// Kafka's number for the type, which is 0 for a setting that it has no definition of.
std::int8_t type_code(const Setting* setting) {
  if (setting == nullptr) return 0;
  switch (setting->type) {
    case Setting::Type::flag:
      return 1;
    case Setting::Type::text:
      return 2;
    case Setting::Type::int32:
      return 3;
    case Setting::Type::int64:
      return 5;
    case Setting::Type::ratio:
      return 6;
    case Setting::Type::list:
      return 7;
  }
  return 0;
}

DescribedSetting described_setting(std::string_view name, const Setting* setting,
                                   const std::vector<SettingValue>& values) {
  DescribedSetting entry{.name = std::string(name),
                         .value = std::string(values.front().text),
                         .config_source = static_cast<std::int8_t>(values.front().source),
                         .config_type = type_code(setting),
                         .documentation = std::nullopt};
  if (setting != nullptr && setting->type == Setting::Type::text && values.front().text.empty()) {
    entry.value.reset();
  }
  for (const SettingValue& value : values) {
    entry.synonyms.push_back(
        {std::string(value.name), std::string(value.text), static_cast<std::int8_t>(value.source)});
  }
  return entry;
}

std::vector<DescribedSetting> settings_of_topic(const Config& config, const TopicState& topic) {
  std::vector<DescribedSetting> entries;
  for (const Setting& setting : topic_settings()) {
    entries.push_back(
        described_setting(setting.name, &setting, config.topic_values(topic.settings, setting)));
  }
  return entries;
}

// For every_node, Kafka lists only what clients have set.
std::vector<DescribedSetting> settings_of_node(const Config& config, int node) {
  std::set<std::string> names;
  for (const int owner : {node, every_node}) {
    for (const auto& [name, value] : config.altered(owner)) names.insert(name);
  }
  if (node != every_node) {
    for (const Setting& setting : broker_settings()) names.emplace(setting.name);
  }
  std::vector<DescribedSetting> entries;
  for (const std::string& name : names) {
    entries.push_back(
        described_setting(name, setting_named(broker_settings(), name), config.values(name, node)));
    entries.back().read_only = !is_alterable(name);
  }
  return entries;
}

DescribeConfigsResponse describe_configs(Broker& broker, const Call& call,
                                         const DescribeConfigsRequest& request) {
  DescribeConfigsResponse reply;
  Mentions mentions;
  for (const auto& wanted : request.resources) {
    mentions.count(wanted.resource_name, {}, wanted.resource_type);
    const ConfigResource resource =
        find_config_resource(call, wanted.resource_type, wanted.resource_name);
    auto& answer = reply.results.emplace_back(
        DescribeConfigsResponse::Resource{resource.refusal.code, resource.refusal.reason,
                                          wanted.resource_type, wanted.resource_name});
    if (resource.refusal) continue;
    answer.configs = resource.topic != nullptr ? settings_of_topic(broker.config, *resource.topic)
                                               : settings_of_node(broker.config, resource.node);
    if (const auto& keys = wanted.configuration_keys; keys && !keys->empty()) {
      std::erase_if(answer.configs, [&](const DescribedSetting& entry) {
        return std::ranges::count(*keys, entry.name) == 0;
      });
    }
    if (request.include_synonyms) continue;
    for (DescribedSetting& entry : answer.configs) entry.synonyms.clear();
  }
  return reply;
}

}  // namespace

Api describe_configs_api() {
  return api_of<DescribeConfigsRequest, describe_configs>().failing_by_topic();
}

}  // namespace mini_broker
