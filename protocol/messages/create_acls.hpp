#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct CreateAclsResponse;

// Adds ACLs. The results are in the order of the creations.
struct CreateAclsRequest {
  using Response = CreateAclsResponse;
  static constexpr ApiKey key = ApiKey::create_acls;
  static constexpr int16_t min_version = 1, max_version = 3, first_flexible_version = 2;

  struct Creation {
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t resource_pattern_type = 0;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& self, auto& visit) {
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name);
      visit("resource_pattern_type", self.resource_pattern_type);
      visit("principal", self.principal);
      visit("host", self.host);
      visit("operation", self.operation);
      visit("permission_type", self.permission_type);
    }
  };

  std::vector<Creation> creations;

  static void fields(auto& self, auto& visit) { visit("creations", self.creations); }
};

struct CreateAclsResponse {
  struct Result {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Result> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("results", self.results);
  }
};

CreateAclsResponse error_response(const CreateAclsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
