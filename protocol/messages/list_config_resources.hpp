#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ListConfigResourcesResponse;

// What has settings. No types asks for all. Version 0 asks only for subscriptions to client
// metrics.
struct ListConfigResourcesRequest {
  using Response = ListConfigResourcesResponse;
  static constexpr ApiKey key = ApiKey::list_config_resources;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 0;

  std::vector<int8_t> resource_types;

  static void fields(auto& self, auto& visit) {
    visit("resource_types", self.resource_types, since(1));
  }
};

struct ListConfigResourcesResponse {
  struct Resource {
    std::string resource_name;
    int8_t resource_type = 16;

    static void fields(auto& self, auto& visit) {
      visit("resource_name", self.resource_name);
      visit("resource_type", self.resource_type, since(1));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Resource> config_resources;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("config_resources", self.config_resources);
  }
};

ListConfigResourcesResponse error_response(const ListConfigResourcesRequest& request,
                                           ErrorCode error);

}  // namespace mini_broker::protocol
