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

struct OffsetCommitResponse;

// Stores a group's positions. v9 serves consumer-protocol groups; v10 names topics by id.
struct OffsetCommitRequest {
  using Response = OffsetCommitResponse;
  static constexpr ApiKey key = ApiKey::offset_commit;
  static constexpr int16_t min_version = 2, max_version = 10, first_flexible_version = 8;

  struct Partition {
    int32_t partition_index = 0;
    int64_t committed_offset = 0;
    int32_t committed_leader_epoch = -1;
    std::optional<std::string> committed_metadata = "";

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("committed_offset", self.committed_offset);
      visit("committed_leader_epoch", self.committed_leader_epoch, since(6));
      visit("committed_metadata", self.committed_metadata);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, until(9).names(Subject::topic));
      visit("topic_id", self.topic_id, since(10).names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  std::string group_id;
  int32_t generation_id_or_member_epoch = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  int64_t retention_time_ms = -1;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("generation_id_or_member_epoch", self.generation_id_or_member_epoch);
    visit("member_id", self.member_id, names(Subject::member));
    visit("group_instance_id", self.group_instance_id, since(7));
    visit("retention_time_ms", self.retention_time_ms, until(4));
    visit("topics", self.topics);
  }
};

struct OffsetCommitResponse {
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
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, until(9));
      visit("topic_id", self.topic_id, since(10));
      visit("partitions", self.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(3));
    visit("topics", self.topics);
  }
};

OffsetCommitResponse error_response(const OffsetCommitRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
