#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct CreateTopicsResponse;

// Creates topics. From v5 the reply describes what was created.
struct CreateTopicsRequest {
  using Response = CreateTopicsResponse;
  static constexpr ApiKey key = ApiKey::create_topics;
  static constexpr int16_t min_version = 2, max_version = 7, first_flexible_version = 5;

  struct Assignment {
    int32_t partition_index = 0;
    std::vector<int32_t> broker_ids;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("broker_ids", self.broker_ids);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value = "";

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("value", self.value);
    }
  };

  struct Topic {
    std::string name;
    int32_t num_partitions = 0;
    int16_t replication_factor = 0;
    std::vector<Assignment> assignments;
    std::vector<Config> configs;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("num_partitions", self.num_partitions);
      visit("replication_factor", self.replication_factor);
      visit("assignments", self.assignments);
      visit("configs", self.configs);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 60000;
  bool validate_only = false;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics);
    visit("timeout_ms", self.timeout_ms);
    visit("validate_only", self.validate_only);
  }
};

struct CreateTopicsResponse {
  struct Config {
    std::string name;
    std::optional<std::string> value = "";
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("value", self.value);
      visit("read_only", self.read_only);
      visit("config_source", self.config_source);
      visit("is_sensitive", self.is_sensitive);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode topic_config_error_code = ErrorCode::none;
    int32_t num_partitions = -1;
    int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs{std::in_place};

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("topic_id", self.topic_id, since(7));
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("topic_config_error_code", self.topic_config_error_code, since(5).tagged(0));
      visit("num_partitions", self.num_partitions, since(5));
      visit("replication_factor", self.replication_factor, since(5));
      visit("configs", self.configs, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
  }
};

CreateTopicsResponse error_response(const CreateTopicsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
