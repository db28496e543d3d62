#include "protocol/messages/alter_client_quotas.hpp"

#include <map>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/quota_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::AlterClientQuotasRequest;
using protocol::AlterClientQuotasResponse;

// Names by type. Of a type that is given twice, the last counts.
using QuotaNames = std::map<std::string, std::optional<std::string>>;

Refusal alter_quota(Broker& broker, const QuotaNames& names,
                    const AlterClientQuotasRequest::Entry& entry, bool validate_only) {
  QuotaEntity entity;
  for (const auto& [type_name, name] : names) {
    const QuotaEntityType* type = quota_entity_type(type_name);
    if (type == nullptr)
      return {ErrorCode::invalid_request, "a quota is for a user, client-id or ip"};
    if (name && name->empty())
      return {ErrorCode::invalid_request, fmt::format("the {} has an empty name", type_name)};
    entity.*type->part = name.value_or("");
  }
  Quotas::Changes changes;
  for (const auto& change : entry.ops) {
    if (!changes.emplace(change.key, change.remove ? std::nullopt : std::optional(change.value))
             .second)
      return {ErrorCode::invalid_request, fmt::format("{:.100} is named twice", change.key)};
  }
  Refusal refusal = broker.quotas.check(entity, changes);
  if (!refusal && !validate_only) broker.quotas.alter(entity, changes);
  return refusal;
}

AlterClientQuotasResponse alter_client_quotas(Broker& broker, const Call& call,
                                              const AlterClientQuotasRequest& request) {
  limit_count(request.entries.size(), 10'000, "entities");
  if (!may(call, AclOperation::alter_configs, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  std::map<QuotaNames, Refusal> results;
  for (const auto& entry : request.entries) {
    QuotaNames names;
    for (const auto& part : entry.entity) names[part.entity_type] = part.entity_name;
    // As in Kafka, the first mention is applied even though the answer is then an error.
    const auto [result, is_first] = results.try_emplace(std::move(names));
    result->second = is_first ? alter_quota(broker, result->first, entry, request.validate_only)
                              : Refusal{ErrorCode::invalid_request, "the entity is named twice"};
  }
  AlterClientQuotasResponse reply;
  for (const auto& [names, refusal] : results) {
    auto& answer = reply.entries.emplace_back(
        AlterClientQuotasResponse::Entry{refusal.code, refusal.message()});
    for (const auto& [type, name] : names) answer.entity.push_back({type, name});
  }
  return reply;
}

}  // namespace

Api alter_client_quotas_api() { return api_of<AlterClientQuotasRequest, alter_client_quotas>(); }

}  // namespace mini_broker
