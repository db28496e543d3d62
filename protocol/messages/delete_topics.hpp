#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct DeleteTopicsResponse;

// Deletes topics by name or, from v6, by id.
struct DeleteTopicsRequest {
  using Response = DeleteTopicsResponse;
  static constexpr ApiKey key = ApiKey::delete_topics;
  static constexpr int16_t min_version = 1, max_version = 6, first_flexible_version = 4;

  struct Topic {
    std::optional<std::string> name;
    Uuid topic_id;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("topic_id", self.topic_id, names(Subject::topic));
    }
  };

  std::vector<Topic> topics;
  std::vector<std::string> topic_names;
  int32_t timeout_ms = 0;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics, since(6));
    visit("topic_names", self.topic_names, until(5).names(Subject::topic));
    visit("timeout_ms", self.timeout_ms);
  }
};

struct DeleteTopicsResponse {
  struct Topic {
    std::optional<std::string> name = "";
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, nullable_since(6));
      visit("topic_id", self.topic_id, since(6));
      visit("error_code", self.error_code);
      visit("error_message", self.error_message, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> responses;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("responses", self.responses);
  }
};

DeleteTopicsResponse error_response(const DeleteTopicsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
