#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct HeartbeatResponse;

// Keeps a classic member alive. The reply is how it hears of a rebalance.
struct HeartbeatRequest {
  using Response = HeartbeatResponse;
  static constexpr ApiKey key = ApiKey::heartbeat;
  static constexpr int16_t min_version = 0, max_version = 4, first_flexible_version = 4;

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("generation_id", self.generation_id);
    visit("member_id", self.member_id, names(Subject::member));
    visit("group_instance_id", self.group_instance_id, since(3));
  }
};

struct HeartbeatResponse {
  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("error_code", self.error_code);
  }
};

HeartbeatResponse error_response(const HeartbeatRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
