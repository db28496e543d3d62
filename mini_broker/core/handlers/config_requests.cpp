#include "mini_broker/core/handlers/config_requests.hpp"

#include <set>
#include <span>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

constexpr std::size_t most_groups_with_settings = 100'000;

Refusal change_list(std::span<const Setting> table, const SettingChange& change,
                    Settings& settings) {
  const Setting* setting = setting_named(table, change.name);
  if (setting == nullptr || setting->type != Setting::Type::list) {
    return {ErrorCode::invalid_config,
            fmt::format("{} is no list, so it can only be set or deleted", change.name)};
  }
  std::string& value = settings.try_emplace(change.name, setting->default_value).first->second;
  std::vector<std::string> items = list_items(value);
  const std::vector<std::string> given = list_items(change.value.value_or(""));
  if (change.operation == SettingChange::Operation::append) {
    std::set<std::string> present(items.begin(), items.end());
    for (const std::string& item : given) {
      if (present.insert(item).second) items.push_back(item);
    }
  } else {
    const std::set<std::string> going(given.begin(), given.end());
    std::erase_if(items, [&](const std::string& item) { return going.contains(item); });
  }
  value = fmt::format("{}", fmt::join(items, ","));
  return {};
}

Refusal apply_change(std::span<const Setting> table, const SettingChange& change,
                     Settings& settings) {
  using enum SettingChange::Operation;
  if (change.operation == remove) {
    settings.erase(change.name);
    return {};
  }
  if (!change.value)
    return {ErrorCode::invalid_request, fmt::format("{} has no value", change.name)};
  if (change.operation == append || change.operation == subtract)
    return change_list(table, change, settings);
  if (change.operation != set)
    return {ErrorCode::invalid_request, fmt::format("the operation on {} is unknown", change.name)};
  settings[change.name] = *change.value;
  return {};
}

Refusal apply_changes(std::span<const Setting> table, const Alteration& alteration,
                      Settings& settings) {
  if (alteration.replaces) settings.clear();
  std::set<std::string_view> named;
  for (const SettingChange& change : alteration.changes) {
    if (!named.insert(change.name).second)
      return {ErrorCode::invalid_request, fmt::format("{} is named twice", change.name)};
    if (Refusal refusal = apply_change(table, change, settings)) return refusal;
  }
  return {};
}

Refusal alter_topic(Broker& broker, const ConfigResource& resource, const Alteration& alteration) {
  // Kafka checks the settings before it looks for the topic.
  Settings settings = resource.topic != nullptr ? resource.topic->settings : Settings{};
  if (Refusal refusal = apply_changes(topic_settings(), alteration, settings)) return refusal;
  if (Refusal refusal = check_topic_settings(settings)) return refusal;
  if (resource.topic == nullptr || alteration.validate_only) return resource.refusal;
  broker.topics.configure(*resource.topic, std::move(settings));
  return {};
}

Refusal alter_group(Broker& broker, const std::string& group, const Alteration& alteration) {
  Config& config = broker.config;
  Settings settings = config.altered_group(group);
  if (Refusal refusal = apply_changes(group_settings(), alteration, settings)) return refusal;
  if (Refusal refusal = config.check_group_settings(settings)) return refusal;
  if (config.altered_groups().size() >= most_groups_with_settings &&
      config.altered_group(group).empty()) {
    return {ErrorCode::policy_violation,
            fmt::format("at most {} groups can have settings", most_groups_with_settings)};
  }
  if (alteration.validate_only) return {};
  config.alter_group(group, std::move(settings));
  if (broker.storage != nullptr) broker.storage->group_settings_changed(group);
  return {};
}

Refusal alter_node(Broker& broker, int node, const Alteration& alteration) {
  Settings settings = broker.config.altered(node);
  if (Refusal refusal = apply_changes(broker_settings(), alteration, settings)) return refusal;
  if (Refusal refusal = broker.config.check_alteration(node, settings)) return refusal;
  if (alteration.validate_only) return {};
  broker.config.alter(node, std::move(settings));
  if (broker.storage != nullptr) broker.storage->broker_settings_changed();
  for (auto& [name, topic] : broker.topics.all()) broker.topics.configure(topic, topic.settings);
  return {};
}

}  // namespace

ConfigResource find_config_resource(const Call& call, AclOperation operation, std::int8_t type,
                                    const std::string& name) {
  Resource guarded = on_cluster();
  if (type == topic_resource) guarded = on_topic(name);
  if (type == group_resource) guarded = on_group(name);
  if (Refusal denied = check_permission(call, operation, guarded))
    return {.refusal = std::move(denied)};
  if (type == topic_resource) {
    if (Refusal denied{call.injected_topic_error(name)}) return {.refusal = std::move(denied)};
    if (TopicState* topic = call.broker.topics.find(name)) return {.topic = topic};
    return {.refusal = call.broker.topics.check_known(name)};
  }
  if (type == group_resource) {
    if (name.empty()) return {.refusal = {ErrorCode::invalid_request, "the group has no name"}};
    return {.group = &name};
  }
  if (type != broker_resource) {
    return {.refusal = {ErrorCode::invalid_request,
                        fmt::format("mini-broker has settings for topics, groups and brokers, and "
                                    "none for resource type {}",
                                    int{type})}};
  }
  if (name.empty()) return {.node = every_node};
  if (name == std::to_string(call.origin.node)) return {.node = call.origin.node};
  return {.refusal = {ErrorCode::invalid_request,
                      fmt::format("this is node {}, and each node answers for its own settings",
                                  call.origin.node)}};
}

Refusal alter_settings(const Call& call, const Alteration& alteration) {
  Broker& broker = call.broker;
  const ConfigResource resource = find_config_resource(
      call, AclOperation::alter_configs, alteration.resource_type, alteration.resource_name);
  if (resource.topic != nullptr || resource.refusal.code == ErrorCode::unknown_topic_or_partition)
    return alter_topic(broker, resource, alteration);
  if (resource.refusal) return resource.refusal;
  if (resource.group != nullptr) return alter_group(broker, *resource.group, alteration);
  return alter_node(broker, resource.node, alteration);
}

}  // namespace mini_broker
