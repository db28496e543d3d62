#include "protocol/messages/describe_acls.hpp"

#include "mini_broker/core/handlers/acl_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeAclsRequest;
using protocol::DescribeAclsResponse;

DescribeAclsResponse describe_acls(Broker& broker, const Call& call,
                                   const DescribeAclsRequest& request) {
  const AclFilter filter = acl_filter_of(request);
  if (const Refusal refusal = check_acl_request(call, AclOperation::describe))
    return {.error_code = refusal.code, .error_message = refusal.message()};
  DescribeAclsResponse reply;
  for (const Acl& acl : broker.authorizer.acls().matching(filter)) {
    const auto type = static_cast<std::int8_t>(acl.type);
    const auto pattern = static_cast<std::int8_t>(acl.pattern);
    const auto* last = reply.resources.empty() ? nullptr : &reply.resources.back();
    if (last == nullptr || last->resource_type != type || last->pattern_type != pattern ||
        last->resource_name != acl.name) {
      reply.resources.push_back({type, acl.name, pattern});
    }
    reply.resources.back().acls.push_back({acl.principal, acl.host,
                                           static_cast<std::int8_t>(acl.operation),
                                           static_cast<std::int8_t>(acl.effect)});
  }
  return reply;
}

}  // namespace

Api describe_acls_api() { return api_of<DescribeAclsRequest, describe_acls>(); }

}  // namespace mini_broker
