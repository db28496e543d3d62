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

struct SyncGroupResponse;

// The second round of a classic rebalance: the leader hands in every member's assignment.
struct SyncGroupRequest {
  using Response = SyncGroupResponse;
  static constexpr ApiKey key = ApiKey::sync_group;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 4;

  struct Assignment {
    std::string member_id;
    Bytes assignment;

    static void fields(auto& self, auto& visit) {
      visit("member_id", self.member_id);
      visit("assignment", self.assignment);
    }
  };

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  std::vector<Assignment> assignments;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("generation_id", self.generation_id);
    visit("member_id", self.member_id, names(Subject::member));
    visit("group_instance_id", self.group_instance_id, since(3));
    visit("protocol_type", self.protocol_type, since(5));
    visit("protocol_name", self.protocol_name, since(5));
    visit("assignments", self.assignments);
  }
};

struct SyncGroupResponse {
  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  Bytes assignment;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("error_code", self.error_code);
    visit("protocol_type", self.protocol_type, since(5));
    visit("protocol_name", self.protocol_name, since(5));
    visit("assignment", self.assignment);
  }
};

SyncGroupResponse error_response(const SyncGroupRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
