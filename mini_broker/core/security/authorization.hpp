#pragma once

#include <cstdint>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/security/permission.hpp"
#include "mini_broker/core/topology/topics.hpp"

// What a handler asks before it acts for its caller. Without an authorizer, all is allowed.
namespace mini_broker {

class Call;

// A refusal goes into the history, so that a failed test can name the missing permission.
[[nodiscard]] bool may(const Call& call, AclOperation operation, Resource resource);
// The same, as none or Kafka's error for the kind of resource, such as GROUP_AUTHORIZATION_FAILED.
[[nodiscard]] ErrorCode authorize(const Call& call, AclOperation operation, Resource resource);
// The same, with a message for the client that names the permission.
[[nodiscard]] Refusal check_permission(const Call& call, AclOperation operation, Resource resource);
// Records nothing. For filtering a list, and for a permission that another one can stand in for.
[[nodiscard]] bool has_permission(const Call& call, AclOperation operation, Resource resource);
// For a reply's `authorized_operations`: a bit for each operation that the caller may do.
[[nodiscard]] std::int32_t authorized_operations(const Call& call, Resource resource);
// The same for the cluster, of which only a caller that may describe it learns anything.
[[nodiscard]] std::int32_t authorized_cluster_operations(const Call& call);

// As Topics::locate, but a caller that may not do this does not learn whether the name exists.
[[nodiscard]] Located locate_for(const Call& call, AclOperation operation, std::string_view topic,
                                 const protocol::Uuid& id, bool by_id, int partition);

}  // namespace mini_broker
