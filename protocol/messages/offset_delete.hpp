#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct OffsetDeleteResponse;

// Deletes some of a group's committed offsets.
struct OffsetDeleteRequest {
  using Response = OffsetDeleteResponse;
  static constexpr ApiKey key = ApiKey::offset_delete;
  static constexpr int16_t min_version = 0, max_version = 0,
                           first_flexible_version = never_flexible;

  struct Partition {
    int32_t partition_index = 0;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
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

struct OffsetDeleteResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("partitions", self.partitions);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("error_code", self.error_code);
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
  }
};

OffsetDeleteResponse error_response(const OffsetDeleteRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
