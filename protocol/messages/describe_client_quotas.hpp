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

struct DescribeClientQuotasResponse;

// Lists quotas. Match type 0 wants that name, 1 the default, and 2 any.
struct DescribeClientQuotasRequest {
  using Response = DescribeClientQuotasResponse;
  static constexpr ApiKey key = ApiKey::describe_client_quotas;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 1;

  struct Component {
    std::string entity_type;
    int8_t match_type = 0;
    std::optional<std::string> match;

    static void fields(auto& self, auto& visit) {
      visit("entity_type", self.entity_type);
      visit("match_type", self.match_type);
      visit("match", self.match);
    }
  };

  std::vector<Component> components;
  bool strict = false;

  static void fields(auto& self, auto& visit) {
    visit("components", self.components);
    visit("strict", self.strict);
  }
};

struct DescribeClientQuotasResponse {
  struct Quota {
    std::string key;
    double value = 0;

    static void fields(auto& self, auto& visit) {
      visit("key", self.key);
      visit("value", self.value);
    }
  };

  struct Entry {
    std::vector<QuotaEntityPart> entity;
    std::vector<Quota> values;

    static void fields(auto& self, auto& visit) {
      visit("entity", self.entity);
      visit("values", self.values);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::vector<Entry>> entries;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("entries", self.entries);
  }
};

DescribeClientQuotasResponse error_response(const DescribeClientQuotasRequest& request,
                                            ErrorCode error);

}  // namespace mini_broker::protocol
