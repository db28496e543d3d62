#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct AlterConfigsResponse;

// Replaces all the settings of a resource.
struct AlterConfigsRequest {
  using Response = AlterConfigsResponse;
  static constexpr ApiKey key = ApiKey::alter_configs;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 2;

  struct Config {
    std::string name;
    std::optional<std::string> value = "";

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("value", self.value);
    }
  };

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& self, auto& visit) {
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name, names(resource_subject(self.resource_type)));
      visit("configs", self.configs);
    }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void fields(auto& self, auto& visit) {
    visit("resources", self.resources);
    visit("validate_only", self.validate_only);
  }
};

struct AlterConfigsResponse {
  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Resource> responses;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("responses", self.responses);
  }
};

AlterConfigsResponse error_response(const AlterConfigsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
