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

// As in Kafka, the value of a setting that it has no definition of may be a secret too.
DescribedSetting described_setting(std::string_view name, const Setting* setting,
                                   std::optional<std::string> value,
                                   const std::vector<SettingValue>& values) {
  const bool secret = setting == nullptr || setting->type == Setting::Type::password;
  const SettingSource source = values.empty() ? SettingSource::built_in : values.front().source;
  DescribedSetting entry{
      .name = std::string(name),
      .value = secret ? std::nullopt : std::move(value),
      .config_source = static_cast<std::int8_t>(source),
      .is_sensitive = secret,
      .config_type = setting == nullptr ? std::int8_t{0} : static_cast<std::int8_t>(setting->type),
      .documentation = std::nullopt};
  for (const SettingValue& synonym : values) {
    const bool is_own =
        synonym.source == SettingSource::topic || synonym.source == SettingSource::group;
    entry.synonyms.push_back(
        {std::string(synonym.name),
         secret || is_own ? entry.value : std::optional(std::string(synonym.text)),
         static_cast<std::int8_t>(synonym.source)});
  }
  return entry;
}

std::vector<DescribedSetting> settings_of_topic(const Config& config, const TopicState& topic) {
  std::vector<DescribedSetting> entries;
  for (const Setting& setting : topic_settings()) {
    entries.push_back(
        described_setting(setting.name, &setting, config.topic_value(topic.settings, setting),
                          config.values(topic.settings, SettingSource::topic, setting)));
  }
  return entries;
}

std::vector<DescribedSetting> settings_of_group(const Config& config, const std::string& group) {
  std::vector<DescribedSetting> entries;
  for (const Setting& setting : group_settings()) {
    entries.push_back(described_setting(
        setting.name, &setting, plain_value(setting, config.group_text(group, setting.name)),
        config.values(config.altered_group(group), SettingSource::group, setting)));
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
    for (const auto& [name, value] : config.given()) names.insert(name);
    for (const Setting& setting : broker_settings()) {
      if (setting.is_listed()) names.emplace(setting.name);
    }
  }
  const std::string number = std::to_string(node);
  std::vector<DescribedSetting> entries;
  for (const std::string& name : names) {
    const Setting* setting = broker_setting_named(name);
    std::vector<SettingValue> values = config.values(name, node);
    if (node != every_node && (name == "node.id" || name == "broker.id"))
      values = {{name, number, SettingSource::broker}};
    if (name == "process.roles" && values.empty())
      values = {{name, "broker,controller", SettingSource::broker}};
    if (node == every_node) {
      std::erase_if(
          values, [](const SettingValue& value) { return value.source != SettingSource::cluster; });
    }
    std::optional<std::string> value;
    if (setting != nullptr && !values.empty()) value = plain_value(*setting, values.front().text);
    entries.push_back(described_setting(name, setting, std::move(value), values));
    entries.back().read_only = setting == nullptr || setting->name != name ||
                               setting->access != Setting::Access::alterable;
  }
  return entries;
}

std::vector<DescribedSetting> settings_of(const Config& config, const ConfigResource& resource) {
  if (resource.topic != nullptr) return settings_of_topic(config, *resource.topic);
  if (resource.group != nullptr) return settings_of_group(config, *resource.group);
  return settings_of_node(config, resource.node);
}

DescribeConfigsResponse describe_configs(Broker& broker, const Call& call,
                                         const DescribeConfigsRequest& request) {
  DescribeConfigsResponse reply;
  Mentions mentions;
  std::size_t groups = 0;
  for (const auto& wanted : request.resources) {
    mentions.count(wanted.resource_name, {}, wanted.resource_type);
    const ConfigResource resource = find_config_resource(
        call, AclOperation::describe_configs, wanted.resource_type, wanted.resource_name);
    auto& answer = reply.results.emplace_back(
        DescribeConfigsResponse::Resource{resource.refusal.code, resource.refusal.reason,
                                          wanted.resource_type, wanted.resource_name});
    if (resource.refusal) continue;
    // A group need not exist, so nothing else bounds the reply.
    if (resource.group != nullptr) limit_count(++groups, 10'000, "groups");
    answer.configs = settings_of(broker.config, resource);
    if (const auto& keys = wanted.configuration_keys; keys && !keys->empty()) {
      const std::set<std::string_view> named(keys->begin(), keys->end());
      std::erase_if(answer.configs,
                    [&](const DescribedSetting& entry) { return !named.contains(entry.name); });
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
