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
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct ProduceResponse;

// Appends one batch to each partition. v10 adds leader hints; v13 names topics by id.
struct ProduceRequest {
  using Response = ProduceResponse;
  static constexpr ApiKey key = ApiKey::produce;
  static constexpr int16_t min_version = 3, max_version = 13, first_flexible_version = 9;

  struct Partition {
    int32_t index = 0;
    std::optional<Bytes> records;

    static void fields(auto& self, auto& visit) {
      visit("index", self.index, names(Subject::partition));
      visit("records", self.records);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partition_data;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, until(12).names(Subject::topic));
      visit("topic_id", self.topic_id, since(13).names(Subject::topic));
      visit("partition_data", self.partition_data);
    }
  };

  std::optional<std::string> transactional_id;
  int16_t acks = 0;
  int32_t timeout_ms = 0;
  std::vector<Topic> topic_data;

  static void fields(auto& self, auto& visit) {
    visit("transactional_id", self.transactional_id, names(Subject::transaction));
    visit("acks", self.acks);
    visit("timeout_ms", self.timeout_ms);
    visit("topic_data", self.topic_data);
  }
};

struct ProduceResponse {
  struct RecordError {
    int32_t batch_index = 0;
    std::optional<std::string> batch_index_error_message;

    static void fields(auto& self, auto& visit) {
      visit("batch_index", self.batch_index);
      visit("batch_index_error_message", self.batch_index_error_message);
    }
  };

  struct Partition {
    int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    int64_t base_offset = 0;
    int64_t log_append_time_ms = -1;
    int64_t log_start_offset = -1;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    CurrentLeader current_leader;

    static void fields(auto& self, auto& visit) {
      visit("index", self.index);
      visit("error_code", self.error_code);
      visit("base_offset", self.base_offset);
      visit("log_append_time_ms", self.log_append_time_ms);
      visit("log_start_offset", self.log_start_offset, since(5));
      visit("record_errors", self.record_errors, since(8));
      visit("error_message", self.error_message, since(8));
      visit("current_leader", self.current_leader, since(10).tagged(0));
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partition_responses;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, until(12));
      visit("topic_id", self.topic_id, since(13));
      visit("partition_responses", self.partition_responses);
    }
  };

  std::vector<Topic> responses;
  int32_t throttle_time_ms = 0;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& self, auto& visit) {
    visit("responses", self.responses);
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("node_endpoints", self.node_endpoints, since(10).tagged(0));
  }
};

ProduceResponse error_response(const ProduceRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
