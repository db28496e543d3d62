#include "protocol/messages/delete_acls.hpp"

#include "mini_broker/core/handlers/acl_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::DeleteAclsRequest;
using protocol::DeleteAclsResponse;

DeleteAclsResponse keep_acls(const DeleteAclsRequest& request, const Refusal& refusal) {
  DeleteAclsResponse reply;
  reply.filter_results.resize(request.filters.size(), {refusal.code, refusal.message()});
  return reply;
}

DeleteAclsResponse delete_acls(Broker& broker, const Call& call, const DeleteAclsRequest& request) {
  // Each is compared with every ACL.
  limit_count(request.filters.size(), 1000, "filters");
  std::vector<AclFilter> filters;
  for (const auto& given : request.filters) filters.push_back(acl_filter_of(given));
  if (const Refusal refusal = check_acl_request(call, AclOperation::alter))
    return keep_acls(request, refusal);

  DeleteAclsResponse reply;
  // Removed last, since Kafka lists an ACL under each filter that matches it.
  std::vector<Acl> going;
  for (const AclFilter& filter : filters) {
    auto& answer = reply.filter_results.emplace_back();
    if (filter.type == ResourceType::unknown || filter.pattern == PatternType::unknown ||
        filter.operation == AclOperation::unknown || filter.effect == AclEffect::unknown) {
      answer = {ErrorCode::invalid_request, "the filter has a number that Kafka does not define"};
      continue;
    }
    for (Acl& acl : broker.authorizer.acls().matching(filter)) {
      answer.matching_acls.push_back({.resource_type = static_cast<std::int8_t>(acl.type),
                                      .resource_name = acl.name,
                                      .pattern_type = static_cast<std::int8_t>(acl.pattern),
                                      .principal = acl.principal,
                                      .host = acl.host,
                                      .operation = static_cast<std::int8_t>(acl.operation),
                                      .permission_type = static_cast<std::int8_t>(acl.effect)});
      going.push_back(std::move(acl));
    }
    if (going.size() > max_acls_at_once) {
      return keep_acls(request,
                       {ErrorCode::invalid_request,
                        fmt::format("one request may delete at most {} ACLs", max_acls_at_once)});
    }
  }
  for (const Acl& acl : going) broker.authorizer.remove(acl);
  broker.authorizer.changed();
  return reply;
}

}  // namespace

Api delete_acls_api() { return api_of<DeleteAclsRequest, delete_acls>(); }

}  // namespace mini_broker
