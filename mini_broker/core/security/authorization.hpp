#pragma once

#include <cstdint>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/security/permission.hpp"

// What a handler asks before it acts for its caller. Without an authorizer, all is allowed.
namespace mini_broker {

class Call;

// A refusal goes into the history, so that a failed test can name the missing permission.
[[nodiscard]] bool may(const Call& call, AclOperation operation, Resource resource);
// The same, as none or Kafka's error for the kind of resource, such as GROUP_AUTHORIZATION_FAILED.
[[nodiscard]] ErrorCode authorize(const Call& call, AclOperation operation, Resource resource);
// Records nothing. For filtering a list, and for a permission that another one can stand in for.
[[nodiscard]] bool has_permission(const Call& call, AclOperation operation, Resource resource);
// For a reply's `authorized_operations`: a bit for each operation that the caller may do.
[[nodiscard]] std::int32_t authorized_operations(const Call& call, Resource resource);

}  // namespace mini_broker
