#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct IncrementalAlterConfigsResponse;

// Changes single settings: operation 0 sets, 1 deletes, 2 appends and 3 subtracts.
struct IncrementalAlterConfigsRequest {
  using Response = IncrementalAlterConfigsResponse;
  static constexpr ApiKey key = ApiKey::incremental_alter_configs;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 1;

  struct Config {
    std::string name;
    int8_t config_operation = 0;
    std::optional<std::string> value = "";

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("config_operation", self.config_operation);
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

struct IncrementalAlterConfigsResponse {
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

IncrementalAlterConfigsResponse error_response(const IncrementalAlterConfigsRequest& request,
                                               ErrorCode error);

}  // namespace mini_broker::protocol
