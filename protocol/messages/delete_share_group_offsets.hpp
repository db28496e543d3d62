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

struct DeleteShareGroupOffsetsResponse;

// Makes an empty share group forget topics.
struct DeleteShareGroupOffsetsRequest {
  using Response = DeleteShareGroupOffsetsResponse;
  static constexpr ApiKey key = ApiKey::delete_share_group_offsets;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Topic {
    std::string topic_name;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name, names(Subject::topic));
    }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("topics", self.topics);
  }
};

struct DeleteShareGroupOffsetsResponse {
  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name);
      visit("topic_id", self.topic_id);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("responses", self.responses);
  }
};

DeleteShareGroupOffsetsResponse error_response(const DeleteShareGroupOffsetsRequest& request,
                                               ErrorCode error);

}  // namespace mini_broker::protocol
