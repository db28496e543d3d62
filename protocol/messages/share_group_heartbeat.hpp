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

struct ShareGroupHeartbeatResponse;

// Joins, stays in or leaves a share group. A null field means "unchanged".
struct ShareGroupHeartbeatRequest {
  using Response = ShareGroupHeartbeatResponse;
  static constexpr ApiKey key = ApiKey::share_group_heartbeat;
  static constexpr int16_t min_version = 1, max_version = 1, first_flexible_version = 0;

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  std::optional<std::string> rack_id;
  std::optional<std::vector<std::string>> subscribed_topic_names;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("member_id", self.member_id, names(Subject::member));
    visit("member_epoch", self.member_epoch);
    visit("rack_id", self.rack_id);
    visit("subscribed_topic_names", self.subscribed_topic_names);
  }
};

struct ShareGroupHeartbeatResponse {
  struct Topic {
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id);
      visit("partitions", self.partitions);
    }
  };

  struct Assignment {
    std::vector<Topic> topic_partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_partitions", self.topic_partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::string> member_id;
  int32_t member_epoch = 0;
  int32_t heartbeat_interval_ms = 0;
  std::optional<Assignment> assignment;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("member_id", self.member_id);
    visit("member_epoch", self.member_epoch);
    visit("heartbeat_interval_ms", self.heartbeat_interval_ms);
    visit("assignment", self.assignment);
  }
};

ShareGroupHeartbeatResponse error_response(const ShareGroupHeartbeatRequest& request,
                                           ErrorCode error);

}  // namespace mini_broker::protocol
