#include "protocol/messages/create_acls.hpp"

#include <algorithm>

#include "mini_broker/core/handlers/acl_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::CreateAclsRequest;
using protocol::CreateAclsResponse;

// A word that belongs in a filter makes Kafka fail the whole request.
bool has_filter_word(const Acl& acl) {
  return acl.type == ResourceType::any || acl.pattern == PatternType::any ||
         acl.pattern == PatternType::match || acl.operation == AclOperation::any ||
         acl.effect == AclEffect::any;
}

CreateAclsResponse create_acls(Broker& broker, const Call& call, const CreateAclsRequest& request) {
  limit_count(request.creations.size(), max_acls_at_once, "ACLs");
  std::vector<Acl> acls;
  for (const auto& given : request.creations) {
    acls.push_back({acl_code(given.resource_type, ResourceType::user),
                    acl_code(given.resource_pattern_type, PatternType::prefixed),
                    given.resource_name, given.principal, given.host,
                    acl_code(given.operation, AclOperation::two_phase_commit),
                    acl_code(given.permission_type, AclEffect::allow)});
  }
  Refusal of_all = check_acl_request(call, AclOperation::alter);
  if (!of_all && std::ranges::any_of(acls, has_filter_word))
    of_all = {ErrorCode::unknown_server_error, "ANY and MATCH are for filters, not for ACLs"};
  CreateAclsResponse reply;
  for (const Acl& acl : acls) {
    const Refusal refusal = of_all ? of_all : broker.authorizer.add(acl);
    reply.results.push_back({refusal.code, refusal.message()});
  }
  if (!of_all) broker.authorizer.changed();
  return reply;
}

}  // namespace

Api create_acls_api() { return api_of<CreateAclsRequest, create_acls>(); }

}  // namespace mini_broker
