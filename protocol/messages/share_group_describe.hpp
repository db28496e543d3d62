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

struct ShareGroupDescribeResponse;

// The epochs, members and assignments of share groups.
struct ShareGroupDescribeRequest {
  using Response = ShareGroupDescribeResponse;
  static constexpr ApiKey key = ApiKey::share_group_describe;
  static constexpr int16_t min_version = 1, max_version = 1, first_flexible_version = 0;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  static void fields(auto& self, auto& visit) {
    visit("group_ids", self.group_ids, names(Subject::group));
    visit("include_authorized_operations", self.include_authorized_operations);
  }
};

struct ShareGroupDescribeResponse {
  struct Topic {
    Uuid topic_id;
    std::string topic_name;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id);
      visit("topic_name", self.topic_name);
      visit("partitions", self.partitions);
    }
  };

  struct Assignment {
    std::vector<Topic> topic_partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_partitions", self.topic_partitions);
    }
  };

  struct Member {
    std::string member_id;
    std::optional<std::string> rack_id;
    int32_t member_epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topic_names;
    Assignment assignment;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id);
      visit("rack_id", self.rack_id);
      visit("member_epoch", self.member_epoch);
      visit("client_id", self.client_id);
      visit("client_host", self.client_host);
      visit("subscribed_topic_names", self.subscribed_topic_names);
      visit("assignment", self.assignment);
    }
  };

  struct Group {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    int32_t group_epoch = 0;
    int32_t assignment_epoch = 0;
    std::string assignor_name;
    std::vector<Member> members;
    int32_t authorized_operations = unknown_operations;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("group_id", self.group_id);
      visit("group_state", self.group_state);
      visit("group_epoch", self.group_epoch);
      visit("assignment_epoch", self.assignment_epoch);
      visit("assignor_name", self.assignor_name);
      visit("members", self.members);
      visit("authorized_operations", self.authorized_operations);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("groups", self.groups);
  }
};

ShareGroupDescribeResponse error_response(const ShareGroupDescribeRequest& request,
                                          ErrorCode error);

}  // namespace mini_broker::protocol
