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

struct AlterShareGroupOffsetsResponse;

// Sets where an empty share group starts.
struct AlterShareGroupOffsetsRequest {
  using Response = AlterShareGroupOffsetsResponse;
  static constexpr ApiKey key = ApiKey::alter_share_group_offsets;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Partition {
    int32_t partition_index = 0;
    int64_t start_offset = 0;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("start_offset", self.start_offset);
    }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name, names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("topics", self.topics);
  }
};

struct AlterShareGroupOffsetsResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name);
      visit("topic_id", self.topic_id);
      visit("partitions", self.partitions);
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

AlterShareGroupOffsetsResponse error_response(const AlterShareGroupOffsetsRequest& request,
                                              ErrorCode error);

}  // namespace mini_broker::protocol
