#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeAclsResponse;

// Lists the ACLs that match a filter, in which null matches any text.
struct DescribeAclsRequest {
  using Response = DescribeAclsResponse;
  static constexpr ApiKey key = ApiKey::describe_acls;
  static constexpr int16_t min_version = 1, max_version = 3, first_flexible_version = 2;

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

struct DescribeAclsResponse {
  struct Acl {
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& self, auto& visit) {
      visit("principal", self.principal);
      visit("host", self.host);
      visit("operation", self.operation);
      visit("permission_type", self.permission_type);
    }
  };

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 0;
    std::vector<Acl> acls;

    static void fields(auto& self, auto& visit) {
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name);
      visit("pattern_type", self.pattern_type);
      visit("acls", self.acls);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Resource> resources;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("resources", self.resources);
  }
};

DescribeAclsResponse error_response(const DescribeAclsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
