#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct OffsetFetchResponse;

// Reads committed offsets; null topics means all. v8 takes many groups; v10 names topics by id.
struct OffsetFetchRequest {
  using Response = OffsetFetchResponse;
  static constexpr ApiKey key = ApiKey::offset_fetch;
  static constexpr int16_t min_version = 1, max_version = 10, first_flexible_version = 6;

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, until(9).names(Subject::topic));
      visit("topic_id", self.topic_id, since(10).names(Subject::topic));
      visit("partition_indexes", self.partition_indexes, names(Subject::partition));
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::string> member_id;
    int32_t member_epoch = -1;
    std::optional<std::vector<Topic>> topics{std::in_place};

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id, names(Subject::group));
      visit("member_id", self.member_id, since(9).names(Subject::member));
      visit("member_epoch", self.member_epoch, since(9));
      visit("topics", self.topics);
    }
  };

  std::string group_id;
  std::optional<std::vector<Topic>> topics{std::in_place};
  std::vector<Group> groups;
  bool require_stable = false;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, until(7).names(Subject::group));
    visit("topics", self.topics, until(7).nullable_since(2));
    visit("groups", self.groups, since(8));
    visit("require_stable", self.require_stable, since(7));
  }
};

struct OffsetFetchResponse {
  struct Partition {
    int32_t partition_index = 0;
    int64_t committed_offset = 0;
    int32_t committed_leader_epoch = -1;
    std::optional<std::string> metadata = "";
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("committed_offset", self.committed_offset);
      visit("committed_leader_epoch", self.committed_leader_epoch, since(5));
      visit("metadata", self.metadata);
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

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id);
      visit("topics", self.topics);
      visit("error_code", self.error_code);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(3));
    visit("topics", self.topics, until(7));
    visit("error_code", self.error_code, between(2, 7));
    visit("groups", self.groups, since(8));
  }
};

OffsetFetchResponse error_response(const OffsetFetchRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
