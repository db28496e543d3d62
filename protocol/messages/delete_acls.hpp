#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DeleteAclsResponse;

// Deletes the ACLs that match each filter, and lists them.
struct DeleteAclsRequest {
  using Response = DeleteAclsResponse;
  static constexpr ApiKey key = ApiKey::delete_acls;
  static constexpr int16_t min_version = 1, max_version = 3, first_flexible_version = 2;

  struct Filter {
    int8_t resource_type_filter = 0;
    std::optional<std::string> resource_name_filter;
    int8_t pattern_type_filter = 0;
    std::optional<std::string> principal_filter;
    std::optional<std::string> host_filter;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& self, auto& visit) {
      visit("resource_type_filter", self.resource_type_filter);
      visit("resource_name_filter", self.resource_name_filter);
      visit("pattern_type_filter", self.pattern_type_filter);
      visit("principal_filter", self.principal_filter);
      visit("host_filter", self.host_filter);
      visit("operation", self.operation);
      visit("permission_type", self.permission_type);
    }
  };

  std::vector<Filter> filters;

  static void fields(auto& self, auto& visit) { visit("filters", self.filters); }
};

struct DeleteAclsResponse {
  struct Acl {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 0;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name);
      visit("pattern_type", self.pattern_type);
      visit("principal", self.principal);
      visit("host", self.host);
      visit("operation", self.operation);
      visit("permission_type", self.permission_type);
    }
  };

  struct Result {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Acl> matching_acls;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("matching_acls", self.matching_acls);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Result> filter_results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("filter_results", self.filter_results);
  }
};

DeleteAclsResponse error_response(const DeleteAclsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
