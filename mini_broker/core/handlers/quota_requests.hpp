#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mini_broker/core/security/quotas.hpp"

// What the handlers that describe and alter quotas share.
namespace mini_broker {

struct QuotaEntityType {
  std::string_view name;
  std::optional<std::string> QuotaEntity::*part;
};

constexpr QuotaEntityType quota_entity_types[] = {
    {"user", &QuotaEntity::user}, {"client-id", &QuotaEntity::client_id}, {"ip", &QuotaEntity::ip}};

// Null if there is none.
inline const QuotaEntityType* quota_entity_type(std::string_view name) {
  for (const QuotaEntityType& type : quota_entity_types) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

}  // namespace mini_broker
