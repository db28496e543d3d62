#pragma once

#include <cstdint>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

// What the handlers that create, describe and delete ACLs share.
namespace mini_broker {

// Kafka's most for one request.
constexpr std::size_t max_acls_at_once = 10'000;

// Kafka's answer if the caller may not do this with ACLs, or the cluster has none.
inline Refusal check_acl_request(const Call& call, AclOperation operation) {
  if (call.broker.authorizer.is_on()) return check_permission(call, operation, on_cluster());
  return {ErrorCode::security_disabled, "this cluster has no authorizer.class.name"};
}

// Kafka takes a 0 for a malformed request, and any other number that it does not know as unknown.
template <class Code>
Code acl_code(std::int8_t number, Code last) {
  if (number == 0) throw ExcessiveRequest("an ACL whose type, operation or permission is 0");
  return number < 0 || number > static_cast<int>(last) ? Code::unknown : static_cast<Code>(number);
}

template <class Fields>
AclFilter acl_filter_of(const Fields& given) {
  return {acl_code(given.resource_type_filter, ResourceType::user),
          acl_code(given.pattern_type_filter, PatternType::prefixed),
          given.resource_name_filter,
          given.principal_filter,
          given.host_filter,
          acl_code(given.operation, AclOperation::two_phase_commit),
          acl_code(given.permission_type, AclEffect::allow)};
}

}  // namespace mini_broker
