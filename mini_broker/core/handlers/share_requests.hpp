#pragma once

#include <string>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {

// The first check of every request about a share group. Kafka lists these APIs even while share
// groups are off.
inline ErrorCode admit_to_share_group(const Call& call, AclOperation operation,
                                      const std::string& id) {
  if (call.broker.config.number("share.version") == 0) return ErrorCode::unsupported_version;
  return authorize(call, operation, on_group(id));
}

}  // namespace mini_broker
