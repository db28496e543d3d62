#include "mini_broker/core/security/authorization.hpp"

#include <span>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

// The operations that Kafka defines for a kind of resource.
std::span<const AclOperation> operations_on(ResourceType type) {
  using enum AclOperation;
  static constexpr AclOperation topic[] = {read,  write,    create,           remove,
                                           alter, describe, describe_configs, alter_configs};
  static constexpr AclOperation group[] = {read, remove, describe, describe_configs, alter_configs};
  static constexpr AclOperation cluster[] = {
      create, alter, describe, cluster_action, describe_configs, alter_configs, idempotent_write};
  if (type == ResourceType::topic) return topic;
  if (type == ResourceType::group) return group;
  return cluster;
}

ErrorCode denial_of(ResourceType type) {
  switch (type) {
    case ResourceType::topic:
      return ErrorCode::topic_authorization_failed;
    case ResourceType::group:
      return ErrorCode::group_authorization_failed;
    case ResourceType::transactional_id:
      return ErrorCode::transactional_id_authorization_failed;
    default:
      return ErrorCode::cluster_authorization_failed;
  }
}

}  // namespace

bool has_permission(const Call& call, AclOperation operation, Resource resource) {
  return call.broker.authorizer.allows({call.origin.principal, call.origin.host}, operation,
                                       resource);
}

bool may(const Call& call, AclOperation operation, Resource resource) {
  if (has_permission(call, operation, resource)) return true;
  call.broker.authorizer.record_denial(call, operation, resource);
  return false;
}

Refusal check_permission(const Call& call, AclOperation operation, Resource resource) {
  if (may(call, operation, resource)) return {};
  return {denial_of(resource.type),
          call.broker.authorizer.explain({call.origin.principal, call.origin.host}, operation,
                                         resource)};
}

ErrorCode authorize(const Call& call, AclOperation operation, Resource resource) {
  return may(call, operation, resource) ? ErrorCode::none : denial_of(resource.type);
}

std::int32_t authorized_operations(const Call& call, Resource resource) {
  std::int32_t bits = 0;
  for (const AclOperation operation : operations_on(resource.type)) {
    if (has_permission(call, operation, resource)) bits |= 1 << static_cast<int>(operation);
  }
  return bits;
}

std::int32_t authorized_cluster_operations(const Call& call) {
  return has_permission(call, AclOperation::describe, on_cluster())
             ? authorized_operations(call, on_cluster())
             : 0;
}

Located locate_for(const Call& call, AclOperation operation, std::string_view topic,
                   const protocol::Uuid& id, bool by_id, int partition) {
  Topics& topics = call.broker.topics;
  if (call.broker.authorizer.is_on()) {
    if (by_id) {
      const TopicState* known = topics.find(id);
      if (known == nullptr) return {.error = ErrorCode::unknown_topic_id};
      topic = known->name;
    }
    if (!may(call, operation, on_topic(topic)))
      return {.error = ErrorCode::topic_authorization_failed};
  }
  return topics.locate(topic, id, by_id, partition);
}

}  // namespace mini_broker
