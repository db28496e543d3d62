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

struct DescribeShareGroupOffsetsResponse;

// Where share groups start on each partition. Null topics mean all. v1 adds the lag.
struct DescribeShareGroupOffsetsRequest {
  using Response = DescribeShareGroupOffsetsResponse;
  static constexpr ApiKey key = ApiKey::describe_share_group_offsets;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 0;

  struct Topic {
    std::string topic_name;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name, names(Subject::topic));
      visit("partitions", self.partitions, names(Subject::partition));
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::vector<Topic>> topics;

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id, names(Subject::group));
      visit("topics", self.topics);
    }
  };

  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) { visit("groups", self.groups); }
};

struct DescribeShareGroupOffsetsResponse {
  struct Partition {
    int32_t partition_index = 0;
    int64_t start_offset = 0;
    int32_t leader_epoch = 0;
    int64_t lag = -1;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("start_offset", self.start_offset);
      visit("leader_epoch", self.leader_epoch);
      visit("lag", self.lag, since(1));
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

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id);
      visit("topics", self.topics);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("groups", self.groups);
  }
};

DescribeShareGroupOffsetsResponse error_response(const DescribeShareGroupOffsetsRequest& request,
                                                 ErrorCode error);

}  // namespace mini_broker::protocol
