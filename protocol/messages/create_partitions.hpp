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

struct CreatePartitionsResponse;

// Grows topics to a new total count. Null assignments leaves placement to the cluster.
struct CreatePartitionsRequest {
  using Response = CreatePartitionsResponse;
  static constexpr ApiKey key = ApiKey::create_partitions;
  static constexpr int16_t min_version = 0, max_version = 3, first_flexible_version = 2;

  struct Assignment {
    std::vector<int32_t> broker_ids;

    static void fields(auto& self, auto& visit) { visit("broker_ids", self.broker_ids); }
  };

  struct Topic {
    std::string name;
    int32_t count = 0;
    std::optional<std::vector<Assignment>> assignments{std::in_place};

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("count", self.count);
      visit("assignments", self.assignments);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;
  bool validate_only = false;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics);
    visit("timeout_ms", self.timeout_ms);
    visit("validate_only", self.validate_only);
  }
};

struct CreatePartitionsResponse {
  struct Topic {
    std::string name;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("results", self.results);
  }
};

CreatePartitionsResponse error_response(const CreatePartitionsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
