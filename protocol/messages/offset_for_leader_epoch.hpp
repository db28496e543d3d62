#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct OffsetForLeaderEpochResponse;

// Where a leader epoch ended, which tells a consumer whether the log was truncated.
struct OffsetForLeaderEpochRequest {
  using Response = OffsetForLeaderEpochResponse;
  static constexpr ApiKey key = ApiKey::offset_for_leader_epoch;
  static constexpr int16_t min_version = 2, max_version = 4, first_flexible_version = 4;

  struct Partition {
    int32_t partition = 0;
    int32_t current_leader_epoch = -1;
    int32_t leader_epoch = 0;

    static void fields(auto& self, auto& visit) {
      visit("partition", self.partition, names(Subject::partition));
      visit("current_leader_epoch", self.current_leader_epoch);
      visit("leader_epoch", self.leader_epoch);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  int32_t replica_id = -2;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("replica_id", self.replica_id, since(3));
    visit("topics", self.topics);
  }
};

struct OffsetForLeaderEpochResponse {
  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition = 0;
    int32_t leader_epoch = -1;
    int64_t end_offset = -1;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("partition", self.partition);
      visit("leader_epoch", self.leader_epoch);
      visit("end_offset", self.end_offset);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic);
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

OffsetForLeaderEpochResponse error_response(const OffsetForLeaderEpochRequest& request,
                                            ErrorCode error);

}  // namespace mini_broker::protocol
