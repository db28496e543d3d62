#include "protocol/messages/describe_client_quotas.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/quota_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeClientQuotasRequest;
using protocol::DescribeClientQuotasResponse;

enum QuotaMatch : std::int8_t { match_name, match_default, match_any };

Refusal check_quota_filter(const DescribeClientQuotasRequest& request) {
  std::set<std::string_view> types;
  for (const auto& wanted : request.components) {
    if (wanted.entity_type.empty() || !types.insert(wanted.entity_type).second)
      return {ErrorCode::invalid_request, "an entity type is empty, or is named twice"};
    if (quota_entity_type(wanted.entity_type) == nullptr)
      return {ErrorCode::unsupported_version, "a quota is for a user, client-id or ip"};
    if (wanted.match_type < match_name || wanted.match_type > match_any)
      return {ErrorCode::invalid_request, "the match type is unknown"};
    if (wanted.match.has_value() != (wanted.match_type == match_name))
      return {ErrorCode::invalid_request, "an exact match takes a name, and no other match does"};
  }
  if (types.contains("ip") && types.size() > 1)
    return {ErrorCode::invalid_request, "a filter on ip cannot name a user or a client id"};
  return {};
}

bool has_quota_part(const QuotaEntity& entity,
                    const DescribeClientQuotasRequest::Component& wanted) {
  const auto& name = entity.*quota_entity_type(wanted.entity_type)->part;
  if (!name) return false;
  if (wanted.match_type == match_name) return !name->empty() && name == wanted.match;
  return wanted.match_type == match_any || name->empty();
}

DescribeClientQuotasResponse describe_client_quotas(Broker& broker, const Call& call,
                                                    const DescribeClientQuotasRequest& request) {
  Refusal refusal = check_permission(call, AclOperation::describe_configs, on_cluster());
  if (!refusal) refusal = check_quota_filter(request);
  DescribeClientQuotasResponse reply{.error_code = refusal.code,
                                     .error_message = refusal.message()};
  if (refusal) return reply;
  reply.entries.emplace();
  for (const auto& quota : broker.quotas.all()) {
    const QuotaEntity& entity = quota.first;
    if (!std::ranges::all_of(request.components,
                             [&](const auto& wanted) { return has_quota_part(entity, wanted); })) {
      continue;
    }
    DescribeClientQuotasResponse::Entry entry;
    for (const QuotaEntityType& type : quota_entity_types) {
      if (const auto& name = entity.*type.part)
        entry.entity.push_back({std::string(type.name), name->empty() ? std::nullopt : name});
    }
    if (request.strict && entry.entity.size() != request.components.size()) continue;
    for (const auto& [key, value] : quota.second) entry.values.push_back({key, value});
    reply.entries->push_back(std::move(entry));
  }
  return reply;
}

}  // namespace

Api describe_client_quotas_api() {
  return api_of<DescribeClientQuotasRequest, describe_client_quotas>();
}

}  // namespace mini_broker
