#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DeleteRecordsResponse;

// Drops the records before an offset; -1 stands for the high watermark.
struct DeleteRecordsRequest {
  using Response = DeleteRecordsResponse;
  static constexpr ApiKey key = ApiKey::delete_records;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 2;

  struct Partition {
    int32_t partition_index = 0;
    int64_t offset = 0;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("offset", self.offset);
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

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics);
    visit("timeout_ms", self.timeout_ms);
  }
};

struct DeleteRecordsResponse {
  struct Partition {
    int32_t partition_index = 0;
    int64_t low_watermark = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("low_watermark", self.low_watermark);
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

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
  }
};

DeleteRecordsResponse error_response(const DeleteRecordsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
