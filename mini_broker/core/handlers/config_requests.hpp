#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/core/config.hpp"
#include "mini_broker/core/security/permission.hpp"
#include "mini_broker/core/wire/call.hpp"

// What the handlers that describe and alter settings share.
namespace mini_broker {

struct TopicState;

constexpr std::int8_t topic_resource = 2;
constexpr std::int8_t broker_resource = 4;
constexpr std::int8_t logger_resource = 8;
constexpr std::int8_t metrics_resource = 16;
constexpr std::int8_t group_resource = 32;

// A topic, a group, a node or every_node, or Kafka's answer if the request names none of these.
struct ConfigResource {
  TopicState* topic = nullptr;
  const std::string* group = nullptr;
  int node = every_node;
  Refusal refusal;
};
ConfigResource find_config_resource(const Call& call, AclOperation operation, std::int8_t type,
                                    const std::string& name);

struct SettingChange {
  enum class Operation : std::int8_t { set, remove, append, subtract };

  std::string name;
  Operation operation = Operation::set;
  std::optional<std::string> value;
};

struct Alteration {
  std::int8_t resource_type = 0;
  std::string resource_name;
  std::vector<SettingChange> changes;
  // Whether the settings that no change names go back to their defaults.
  bool replaces = false;
  bool validate_only = false;
};
// Makes all of the changes or none.
Refusal alter_settings(const Call& call, const Alteration& alteration);

// The two APIs differ only in `replaces`, and in whether a setting comes with an operation.
template <class Request>
typename Request::Response alter_resources(const Call& call, const Request& request,
                                           bool replaces) {
  std::map<std::pair<int, std::string_view>, int> mentions;
  for (const auto& resource : request.resources)
    ++mentions[{resource.resource_type, resource.resource_name}];
  typename Request::Response reply;
  for (const auto& resource : request.resources) {
    Alteration alteration{
        resource.resource_type, resource.resource_name, {}, replaces, request.validate_only};
    for (const auto& config : resource.configs) {
      auto& change = alteration.changes.emplace_back(
          SettingChange{.name = config.name, .value = config.value});
      if constexpr (requires { config.config_operation; }) {
        change.operation = static_cast<SettingChange::Operation>(config.config_operation);
      }
    }
    const Refusal refusal = mentions[{resource.resource_type, resource.resource_name}] > 1
                                ? Refusal{ErrorCode::invalid_request, "the resource is named twice"}
                                : alter_settings(call, alteration);
    reply.responses.push_back(
        {refusal.code, refusal.message(), resource.resource_type, resource.resource_name});
  }
  return reply;
}

}  // namespace mini_broker
