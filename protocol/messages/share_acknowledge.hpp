#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/messages/leader_hint.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

// `acknowledge_types` has one entry for all the offsets, or one for each.
struct AcknowledgementBatch {
  int64_t first_offset = 0;
  int64_t last_offset = 0;
  std::vector<int8_t> acknowledge_types;

  static void fields(auto& self, auto& visit) {
    visit("first_offset", self.first_offset);
    visit("last_offset", self.last_offset);
    visit("acknowledge_types", self.acknowledge_types);
  }
};

struct ShareAcknowledgeResponse;

// Says what became of acquired records. v2 adds renewing their locks.
struct ShareAcknowledgeRequest {
  using Response = ShareAcknowledgeResponse;
  static constexpr ApiKey key = ApiKey::share_acknowledge;
  static constexpr int16_t min_version = 1, max_version = 2, first_flexible_version = 0;

  struct Partition {
    int32_t partition_index = 0;
    std::vector<AcknowledgementBatch> acknowledgement_batches;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("acknowledgement_batches", self.acknowledgement_batches);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id, names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  std::optional<std::string> group_id;
  std::optional<std::string> member_id;
  int32_t share_session_epoch = 0;
  bool is_renew_ack = false;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("group_id", self.group_id, names(Subject::group));
    visit("member_id", self.member_id, names(Subject::member));
    visit("share_session_epoch", self.share_session_epoch);
    visit("is_renew_ack", self.is_renew_ack, since(2));
    visit("topics", self.topics);
  }
};

struct ShareAcknowledgeResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    CurrentLeader current_leader = {0, 0};

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("current_leader", self.current_leader);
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
    visit("acquisition_lock_timeout_ms", self.acquisition_lock_timeout_ms, since(2));
    visit("responses", self.responses);
    visit("node_endpoints", self.node_endpoints);
  }
};

ShareAcknowledgeResponse error_response(const ShareAcknowledgeRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
