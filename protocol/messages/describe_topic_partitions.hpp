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

struct DescribeTopicPartitionsResponse;

struct PartitionCursor {
  std::string topic_name;
  int32_t partition_index = 0;

  static void fields(auto& self, auto& visit) {
    visit("topic_name", self.topic_name);
    visit("partition_index", self.partition_index);
  }
};

// Topics and their partitions, a page at a time. No topics means all of them.
struct DescribeTopicPartitionsRequest {
  using Response = DescribeTopicPartitionsResponse;
  static constexpr ApiKey key = ApiKey::describe_topic_partitions;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Topic {
    std::string name;

    static void fields(auto& self, auto& visit) { visit("name", self.name, names(Subject::topic)); }
  };

  std::vector<Topic> topics;
  int32_t response_partition_limit = 2000;
  std::optional<PartitionCursor> cursor;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics);
    visit("response_partition_limit", self.response_partition_limit);
    visit("cursor", self.cursor);
  }
};

struct DescribeTopicPartitionsResponse {
  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition_index = 0;
    int32_t leader_id = 0;
    int32_t leader_epoch = -1;
    std::vector<int32_t> replica_nodes;
    std::vector<int32_t> isr_nodes;
    std::optional<std::vector<int32_t>> eligible_leader_replicas;
    std::optional<std::vector<int32_t>> last_known_elr;
    std::vector<int32_t> offline_replicas;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("partition_index", self.partition_index);
      visit("leader_id", self.leader_id);
      visit("leader_epoch", self.leader_epoch);
      visit("replica_nodes", self.replica_nodes);
      visit("isr_nodes", self.isr_nodes);
      visit("eligible_leader_replicas", self.eligible_leader_replicas);
      visit("last_known_elr", self.last_known_elr);
      visit("offline_replicas", self.offline_replicas);
    }
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> name = "";
    Uuid topic_id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    int32_t topic_authorized_operations = unknown_operations;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("name", self.name);
      visit("topic_id", self.topic_id);
      visit("is_internal", self.is_internal);
      visit("partitions", self.partitions);
      visit("topic_authorized_operations", self.topic_authorized_operations);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  std::optional<PartitionCursor> next_cursor;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
    visit("next_cursor", self.next_cursor);
  }
};

DescribeTopicPartitionsResponse error_response(const DescribeTopicPartitionsRequest& request,
                                               ErrorCode error);

}  // namespace mini_broker::protocol
