#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/messages/leader_hint.hpp"
#include "protocol/messages/share_acknowledge.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct ShareFetchResponse;

// Acknowledges records and acquires more. v2 adds renewing, and a strict limit on records.
struct ShareFetchRequest {
  using Response = ShareFetchResponse;
  static constexpr ApiKey key = ApiKey::share_fetch;
  static constexpr int16_t min_version = 1, max_version = 2, first_flexible_version = 0;

  using Topic = ShareAcknowledgeRequest::Topic;

  struct ForgottenTopic {
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id);
      visit("partitions", self.partitions);
    }
  };

  std::optional<std::string> group_id;
  std::optional<std::string> member_id;
  int32_t share_session_epoch = 0;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int32_t max_records = 0;
  int32_t batch_size = 0;
  int8_t share_acquire_mode = 0;
  bool is_renew_ack = false;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("member_id", self.member_id, names(Subject::member));
    visit("share_session_epoch", self.share_session_epoch);
    visit("max_wait_ms", self.max_wait_ms);
    visit("min_bytes", self.min_bytes);
    visit("max_bytes", self.max_bytes);
    visit("max_records", self.max_records);
    visit("batch_size", self.batch_size);
    visit("share_acquire_mode", self.share_acquire_mode, since(2));
    visit("is_renew_ack", self.is_renew_ack, since(2));
    visit("topics", self.topics);
    visit("forgotten_topics_data", self.forgotten_topics_data);
  }
};

struct ShareFetchResponse {
  struct AcquiredRecords {
    int64_t first_offset = 0;
    int64_t last_offset = 0;
    int16_t delivery_count = 0;

    static void fields(auto& self, auto& visit) {
      visit("first_offset", self.first_offset);
      visit("last_offset", self.last_offset);
      visit("delivery_count", self.delivery_count);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode acknowledge_error_code = ErrorCode::none;
    std::optional<std::string> acknowledge_error_message;
    CurrentLeader current_leader = {0, 0};
    std::vector<Bytes> records;
    std::vector<AcquiredRecords> acquired_records;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("acknowledge_error_code", self.acknowledge_error_code);
      visit("acknowledge_error_message", self.acknowledge_error_message);
      visit("current_leader", self.current_leader);
      visit("records", self.records);
      visit("acquired_records", self.acquired_records);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id);
      visit("partitions", self.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int32_t acquisition_lock_timeout_ms = 0;
  std::vector<Topic> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("acquisition_lock_timeout_ms", self.acquisition_lock_timeout_ms);
    visit("responses", self.responses);
    visit("node_endpoints", self.node_endpoints);
  }
};

ShareFetchResponse error_response(const ShareFetchRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
