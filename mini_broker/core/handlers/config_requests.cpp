#include "mini_broker/core/handlers/config_requests.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

Refusal change_list(bool of_topic, const SettingChange& change, Settings& settings) {
  const Setting* setting =
      setting_named(of_topic ? topic_settings() : broker_settings(), change.name);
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

Refusal apply_change(bool of_topic, const SettingChange& change, Settings& settings) {
  using enum SettingChange::Operation;
  if (change.operation == remove) {
    settings.erase(change.name);
    return {};
  }
  if (!change.value)
    return {ErrorCode::invalid_request, fmt::format("{} has no value", change.name)};
  if (change.operation == append || change.operation == subtract)
    return change_list(of_topic, change, settings);
  if (change.operation != set)
    return {ErrorCode::invalid_request, fmt::format("the operation on {} is unknown", change.name)};
  settings[change.name] = *change.value;
  return {};
}

}  // namespace

ConfigResource find_config_resource(const Call& call, std::int8_t type, const std::string& name) {
  if (type == topic_resource) {
    if (Refusal denied{call.injected_topic_error(name)}) return {.refusal = std::move(denied)};
    if (TopicState* topic = call.broker.topics.find(name)) return {.topic = topic};
    return {.refusal = call.broker.topics.check_known(name)};
  }
  if (type != broker_resource) {
    return {
        .refusal = {
            ErrorCode::invalid_request,
            fmt::format(
                "mini-broker has settings for topics and brokers, and none for resource type {}",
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
  const ConfigResource resource =
      find_config_resource(call, alteration.resource_type, alteration.resource_name);
  // Kafka checks the settings before it looks for the topic.
  const bool missing = resource.refusal.code == ErrorCode::unknown_topic_or_partition;
  if (resource.refusal && !missing) return resource.refusal;
  const bool of_topic = alteration.resource_type == topic_resource;

  Settings settings;
  if (!alteration.replaces && !missing) {
    settings =
        resource.topic != nullptr ? resource.topic->settings : broker.config.altered(resource.node);
  }
  std::set<std::string_view> named;
  for (const SettingChange& change : alteration.changes) {
    if (!named.insert(change.name).second)
      return {ErrorCode::invalid_request, fmt::format("{} is named twice", change.name)};
    if (Refusal refusal = apply_change(of_topic, change, settings)) return refusal;
  }
  Refusal refusal = of_topic ? check_topic_settings(settings)
                             : broker.config.check_alteration(resource.node, settings);
  if (!refusal) refusal = resource.refusal;
  if (refusal || alteration.validate_only) return refusal;
  if (resource.topic != nullptr) {
    broker.topics.configure(*resource.topic, std::move(settings));
  } else {
    broker.config.alter(resource.node, std::move(settings));
    if (broker.storage != nullptr) broker.storage->broker_settings_changed();
    for (auto& [name, topic] : broker.topics.all()) broker.topics.configure(topic, topic.settings);
  }
  return {};
}

}  // namespace mini_broker
