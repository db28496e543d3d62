#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct LeaveGroupResponse;

// Removes one member from a classic group or, from v3, several.
struct LeaveGroupRequest {
  using Response = LeaveGroupResponse;
  static constexpr ApiKey key = ApiKey::leave_group;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 4;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::optional<std::string> reason;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id, names(Subject::member));
      visit("group_instance_id", self.group_instance_id);
      visit("reason", self.reason, since(5));
    }
  };

  std::string group_id;
  std::string member_id;
  std::vector<Member> members;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("member_id", self.member_id, until(2).names(Subject::member));
    visit("members", self.members, since(3));
  }
};

struct LeaveGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id = "";
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id);
      visit("group_instance_id", self.group_instance_id);
      visit("error_code", self.error_code);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Member> members;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("error_code", self.error_code);
    visit("members", self.members, since(3));
  }
};

LeaveGroupResponse error_response(const LeaveGroupRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
