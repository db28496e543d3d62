#pragma once

#include <cstdint>
#include <string_view>

namespace mini_broker {

// By Kafka's numbers. `any` is only for filters, and `all` only for ACLs.
enum class AclOperation : std::int8_t {
  unknown,
  any,
  all,
  read,
  write,
  create,
  remove,
  alter,
  describe,
  cluster_action,
  describe_configs,
  alter_configs,
  idempotent_write,
  create_tokens,
  describe_tokens,
  two_phase_commit,
};

enum class ResourceType : std::int8_t {
  unknown,
  any,
  topic,
  group,
  cluster,
  transactional_id,
  delegation_token,
  user,
};

// What an operation is done on. It does not own its name.
struct Resource {
  ResourceType type;
  std::string_view name;
};

constexpr Resource on_cluster() { return {ResourceType::cluster, "kafka-cluster"}; }
constexpr Resource on_topic(std::string_view name) { return {ResourceType::topic, name}; }
constexpr Resource on_group(std::string_view id) { return {ResourceType::group, id}; }
constexpr Resource on_transactional_id(std::string_view id) {
  return {ResourceType::transactional_id, id};
}

}  // namespace mini_broker
