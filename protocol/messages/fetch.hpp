#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/messages/leader_hint.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct FetchResponse;

// Reads batches. v7 adds sessions; v13 names topics by id; v16 adds the leaders' addresses.
struct FetchRequest {
  using Response = FetchResponse;
  static constexpr ApiKey key = ApiKey::fetch;
  static constexpr int16_t min_version = 4, max_version = 18, first_flexible_version = 12;

  struct ReplicaState {
    int32_t replica_id = -1;
    int64_t replica_epoch = -1;

    static void fields(auto& self, auto& visit) {
      visit("replica_id", self.replica_id);
      visit("replica_epoch", self.replica_epoch);
    }
    bool operator==(const ReplicaState&) const = default;
  };

  struct Partition {
    int32_t partition = 0;
    int32_t current_leader_epoch = -1;
    int64_t fetch_offset = 0;
    int32_t last_fetched_epoch = -1;
    int64_t log_start_offset = -1;
    int32_t partition_max_bytes = 0;
    Uuid replica_directory_id;
    int64_t high_watermark = INT64_MAX;

    static void fields(auto& self, auto& visit) {
      visit("partition", self.partition, names(Subject::partition));
      visit("current_leader_epoch", self.current_leader_epoch, since(9));
      visit("fetch_offset", self.fetch_offset);
      visit("last_fetched_epoch", self.last_fetched_epoch, since(12));
      visit("log_start_offset", self.log_start_offset, since(5));
      visit("partition_max_bytes", self.partition_max_bytes);
      visit("replica_directory_id", self.replica_directory_id, since(17).tagged(0));
      visit("high_watermark", self.high_watermark, since(18).tagged(1, INT64_MAX));
    }
  };

  struct Topic {
    std::string topic;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, until(12).names(Subject::topic));
      visit("topic_id", self.topic_id, since(13).names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  struct ForgottenTopic {
    std::string topic;
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, until(12));
      visit("topic_id", self.topic_id, since(13));
      visit("partitions", self.partitions);
    }
  };

  std::optional<std::string> cluster_id;
  int32_t replica_id = -1;
  ReplicaState replica_state;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int8_t isolation_level = 0;
  int32_t session_id = 0;
  int32_t session_epoch = -1;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;
  std::string rack_id;

  static void fields(auto& self, auto& visit) {
    visit("cluster_id", self.cluster_id, since(12).tagged(0));
    visit("replica_id", self.replica_id, until(14));
    visit("replica_state", self.replica_state, since(15).tagged(1));
    visit("max_wait_ms", self.max_wait_ms);
    visit("min_bytes", self.min_bytes);
    visit("max_bytes", self.max_bytes);
    visit("isolation_level", self.isolation_level);
    visit("session_id", self.session_id, since(7));
    visit("session_epoch", self.session_epoch, since(7));
    visit("topics", self.topics);
    visit("forgotten_topics_data", self.forgotten_topics_data, since(7));
    visit("rack_id", self.rack_id, since(11));
  }
};

struct FetchResponse {
  struct DivergingEpoch {
    int32_t epoch = -1;
    int64_t end_offset = -1;

    static void fields(auto& self, auto& visit) {
      visit("epoch", self.epoch);
      visit("end_offset", self.end_offset);
    }
    bool operator==(const DivergingEpoch&) const = default;
  };

  struct SnapshotId {
    int64_t end_offset = -1;
    int32_t epoch = -1;

    static void fields(auto& self, auto& visit) {
      visit("end_offset", self.end_offset);
      visit("epoch", self.epoch);
    }
    bool operator==(const SnapshotId&) const = default;
  };

  struct AbortedTransaction {
    int64_t producer_id = 0;
    int64_t first_offset = 0;

    static void fields(auto& self, auto& visit) {
      visit("producer_id", self.producer_id);
      visit("first_offset", self.first_offset);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    int64_t high_watermark = 0;
    int64_t last_stable_offset = -1;
    int64_t log_start_offset = -1;
    DivergingEpoch diverging_epoch;
    CurrentLeader current_leader;
    SnapshotId snapshot_id;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions{std::in_place};
    int32_t preferred_read_replica = -1;
    std::vector<Bytes> records;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("high_watermark", self.high_watermark);
      visit("last_stable_offset", self.last_stable_offset);
      visit("log_start_offset", self.log_start_offset, since(5));
      visit("diverging_epoch", self.diverging_epoch, since(12).tagged(0));
      visit("current_leader", self.current_leader, since(12).tagged(1));
      visit("snapshot_id", self.snapshot_id, since(12).tagged(2));
      visit("aborted_transactions", self.aborted_transactions);
      visit("preferred_read_replica", self.preferred_read_replica, since(11));
      visit("records", self.records);
    }
  };

  struct Topic {
    std::string topic;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, until(12));
      visit("topic_id", self.topic_id, since(13));
      visit("partitions", self.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t session_id = 0;
  std::vector<Topic> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code, since(7));
    visit("session_id", self.session_id, since(7));
    visit("responses", self.responses);
    visit("node_endpoints", self.node_endpoints, since(16).tagged(0));
  }
};

FetchResponse error_response(const FetchRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
