#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/messages/quota_entity.hpp"

namespace mini_broker::protocol {

struct AlterClientQuotasResponse;

// Sets or removes the quotas of users, client ids and addresses.
struct AlterClientQuotasRequest {
  using Response = AlterClientQuotasResponse;
  static constexpr ApiKey key = ApiKey::alter_client_quotas;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 1;

  struct Change {
    std::string key;
    double value = 0;
    bool remove = false;

    static void fields(auto& self, auto& visit) {
      visit("key", self.key);
      visit("value", self.value);
      visit("remove", self.remove);
    }
  };

  struct Entry {
    std::vector<QuotaEntityPart> entity;
    std::vector<Change> ops;

    static void fields(auto& self, auto& visit) {
      visit("entity", self.entity);
      visit("ops", self.ops);
    }
  };

  std::vector<Entry> entries;
  bool validate_only = false;

  static void fields(auto& self, auto& visit) {
    visit("entries", self.entries);
    visit("validate_only", self.validate_only);
  }
};

struct AlterClientQuotasResponse {
  struct Entry {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<QuotaEntityPart> entity;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("entity", self.entity);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Entry> entries;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("entries", self.entries);
  }
};

AlterClientQuotasResponse error_response(const AlterClientQuotasRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
