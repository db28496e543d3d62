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

struct ConsumerGroupHeartbeatResponse;

// Joins, stays in or leaves a consumer-protocol group. A null field means "unchanged".
struct ConsumerGroupHeartbeatRequest {
  using Response = ConsumerGroupHeartbeatResponse;
  static constexpr ApiKey key = ApiKey::consumer_group_heartbeat;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 0;

  struct Topic {
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id, names(Subject::topic));
      visit("partitions", self.partitions, names(Subject::partition));
    }
  };

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack_id;
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::vector<std::string>> subscribed_topic_names;
  std::optional<std::string> subscribed_topic_regex;
  std::optional<std::string> server_assignor;
  std::optional<std::vector<Topic>> topic_partitions;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("member_id", self.member_id, names(Subject::member));
    visit("member_epoch", self.member_epoch);
    visit("instance_id", self.instance_id);
    visit("rack_id", self.rack_id);
    visit("rebalance_timeout_ms", self.rebalance_timeout_ms);
    visit("subscribed_topic_names", self.subscribed_topic_names);
    visit("subscribed_topic_regex", self.subscribed_topic_regex, since(1));
    visit("server_assignor", self.server_assignor);
    visit("topic_partitions", self.topic_partitions);
  }
};

struct ConsumerGroupHeartbeatResponse {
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

ConsumerGroupHeartbeatResponse error_response(const ConsumerGroupHeartbeatRequest& request,
                                              ErrorCode error);

}  // namespace mini_broker::protocol
