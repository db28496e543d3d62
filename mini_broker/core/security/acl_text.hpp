#pragma once

#include <string>
#include <string_view>

#include "mini_broker/core/security/acls.hpp"

// ACLs as tests write them, and as reports show them.
namespace mini_broker {

// Such as "DescribeConfigs".
std::string_view name_of(AclOperation operation);
// Such as "topic:orders" or "cluster".
std::string resource_text(Resource resource);
// Java writes all eight groups of an IPv6 address, and a mapped IPv4 address as just that.
std::string java_address(std::string_view host);

// Each throws UsageError.
AclOperation operation_named(std::string_view name);
// A name alone is a user's.
std::string principal_named(const std::string& name);
// An ACL with only its resource pattern. A final * makes a prefix of what comes before it.
Acl acl_on(std::string_view resource);

}  // namespace mini_broker
