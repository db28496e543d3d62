#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeConfigsResponse;

// Reads the settings of topics, nodes or groups. Null keys asks for all of them.
struct DescribeConfigsRequest {
  using Response = DescribeConfigsResponse;
  static constexpr ApiKey key = ApiKey::describe_configs;
  static constexpr int16_t min_version = 1, max_version = 4, first_flexible_version = 4;

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::optional<std::vector<std::string>> configuration_keys{std::in_place};

    static void fields(auto& self, auto& visit) {
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name, names(resource_subject(self.resource_type)));
      visit("configuration_keys", self.configuration_keys);
    }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;

  static void fields(auto& self, auto& visit) {
    visit("resources", self.resources);
    visit("include_synonyms", self.include_synonyms);
    visit("include_documentation", self.include_documentation, since(3));
  }
};

struct DescribeConfigsResponse {
  struct Synonym {
    std::string name;
    std::optional<std::string> value = "";
    int8_t source = 0;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("value", self.value);
      visit("source", self.source);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value = "";
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    int8_t config_type = 0;
    std::optional<std::string> documentation = "";

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("value", self.value);
      visit("read_only", self.read_only);
      visit("config_source", self.config_source);
      visit("is_sensitive", self.is_sensitive);
      visit("synonyms", self.synonyms);
      visit("config_type", self.config_type, since(3));
      visit("documentation", self.documentation, since(3));
    }
  };

  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("resource_type", self.resource_type);
      visit("resource_name", self.resource_name);
      visit("configs", self.configs);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Resource> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("results", self.results);
  }
};

DescribeConfigsResponse error_response(const DescribeConfigsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
