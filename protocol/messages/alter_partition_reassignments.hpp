#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct AlterPartitionReassignmentsResponse;

// Starts moving partitions to other replicas. Null replicas cancels a move.
struct AlterPartitionReassignmentsRequest {
  using Response = AlterPartitionReassignmentsResponse;
  static constexpr ApiKey key = ApiKey::alter_partition_reassignments;
  static constexpr int16_t min_version = 0, max_version = 1, first_flexible_version = 0;

  struct Partition {
    int32_t partition_index = 0;
    std::optional<std::vector<int32_t>> replicas;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("replicas", self.replicas);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  int32_t timeout_ms = 60000;
  bool allow_replication_factor_change = true;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("timeout_ms", self.timeout_ms);
    visit("allow_replication_factor_change", self.allow_replication_factor_change, since(1));
    visit("topics", self.topics);
  }
};

struct AlterPartitionReassignmentsResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("partitions", self.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  bool allow_replication_factor_change = true;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("allow_replication_factor_change", self.allow_replication_factor_change, since(1));
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("responses", self.responses);
  }
};

AlterPartitionReassignmentsResponse error_response(
    const AlterPartitionReassignmentsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
