#include "mini_broker/core/security/authorization.hpp"

#include <span>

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

// No setting switches an authorizer on yet.
bool has_permission(const Call&, AclOperation, Resource) { return true; }

bool may(const Call& call, AclOperation operation, Resource resource) {
  return has_permission(call, operation, resource);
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

}  // namespace mini_broker
