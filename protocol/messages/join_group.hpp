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

struct JoinGroupResponse;

// The first round of a classic rebalance. v4 makes a new member ask twice; v5 adds static members.
struct JoinGroupRequest {
  using Response = JoinGroupResponse;
  static constexpr ApiKey key = ApiKey::join_group;
  static constexpr int16_t min_version = 0, max_version = 9, first_flexible_version = 6;

  struct Protocol {
    std::string name;
    Bytes metadata;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("metadata", self.metadata);
    }
  };

  std::string group_id;
  int32_t session_timeout_ms = 0;
  int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::string protocol_type;
  std::vector<Protocol> protocols;
  std::optional<std::string> reason;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("session_timeout_ms", self.session_timeout_ms);
    visit("rebalance_timeout_ms", self.rebalance_timeout_ms, since(1));
    visit("member_id", self.member_id, names(Subject::member));
    visit("group_instance_id", self.group_instance_id, since(5));
    visit("protocol_type", self.protocol_type);
    visit("protocols", self.protocols);
    visit("reason", self.reason, since(8));
  }
};

struct JoinGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    Bytes metadata;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id);
      visit("group_instance_id", self.group_instance_id, since(5));
      visit("metadata", self.metadata);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t generation_id = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name = "";
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(2));
    visit("error_code", self.error_code);
    visit("generation_id", self.generation_id);
    visit("protocol_type", self.protocol_type, since(7));
    visit("protocol_name", self.protocol_name, nullable_since(7));
    visit("leader", self.leader);
    visit("skip_assignment", self.skip_assignment, since(9));
    visit("member_id", self.member_id);
    visit("members", self.members);
  }
};

JoinGroupResponse error_response(const JoinGroupRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
