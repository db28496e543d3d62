#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeGroupsResponse;

// The state and members of classic groups. From v6 an unknown group is an error.
struct DescribeGroupsRequest {
  using Response = DescribeGroupsResponse;
  static constexpr ApiKey key = ApiKey::describe_groups;
  static constexpr int16_t min_version = 0, max_version = 6, first_flexible_version = 5;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;

  static void fields(auto& self, auto& visit) {
    visit("groups", self.groups, names(Subject::group));
    visit("include_authorized_operations", self.include_authorized_operations, since(3));
  }
};

struct DescribeGroupsResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    Bytes member_metadata;
    Bytes member_assignment;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id);
      visit("group_instance_id", self.group_instance_id, since(4));
      visit("client_id", self.client_id);
      visit("client_host", self.client_host);
      visit("member_metadata", self.member_metadata);
      visit("member_assignment", self.member_assignment);
    }
  };

  struct Group {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    std::string protocol_type;
    std::string protocol_data;
    std::vector<Member> members;
    int32_t authorized_operations = unknown_operations;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("error_message", self.error_message, since(6));
      visit("group_id", self.group_id);
      visit("group_state", self.group_state);
      visit("protocol_type", self.protocol_type);
      visit("protocol_data", self.protocol_data);
      visit("members", self.members);
      visit("authorized_operations", self.authorized_operations, since(3));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("groups", self.groups);
  }
};

DescribeGroupsResponse error_response(const DescribeGroupsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
