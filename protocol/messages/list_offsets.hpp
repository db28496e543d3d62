#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ListOffsetsResponse;

// Finds an offset by time. Negative timestamps are queries: -1 latest, -2 earliest, -3 newest time.
struct ListOffsetsRequest {
  using Response = ListOffsetsResponse;
  static constexpr ApiKey key = ApiKey::list_offsets;
  static constexpr int16_t min_version = 1, max_version = 11, first_flexible_version = 6;

  struct Partition {
    int32_t partition_index = 0;
    int32_t current_leader_epoch = -1;
    int64_t timestamp = 0;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("current_leader_epoch", self.current_leader_epoch, since(4));
      visit("timestamp", self.timestamp);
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

  int32_t replica_id = 0;
  int8_t isolation_level = 0;
  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& self, auto& visit) {
    visit("replica_id", self.replica_id);
    visit("isolation_level", self.isolation_level, since(2));
    visit("topics", self.topics);
    visit("timeout_ms", self.timeout_ms, since(10));
  }
};

struct ListOffsetsResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    int64_t timestamp = -1;
    int64_t offset = -1;
    int32_t leader_epoch = -1;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("timestamp", self.timestamp);
      visit("offset", self.offset);
      visit("leader_epoch", self.leader_epoch, since(4));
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
    visit("throttle_time_ms", self.throttle_time_ms, since(2));
    visit("topics", self.topics);
  }
};

ListOffsetsResponse error_response(const ListOffsetsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
