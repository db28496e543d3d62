#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ListPartitionReassignmentsResponse;

// The replica moves in progress. Null topics asks for all of them.
struct ListPartitionReassignmentsRequest {
  using Response = ListPartitionReassignmentsResponse;
  static constexpr ApiKey key = ApiKey::list_partition_reassignments;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Topic {
    std::string name;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("partition_indexes", self.partition_indexes, names(Subject::partition));
    }
  };

  int32_t timeout_ms = 60000;
  std::optional<std::vector<Topic>> topics;

  static void fields(auto& self, auto& visit) {
    visit("timeout_ms", self.timeout_ms);
    visit("topics", self.topics);
  }
};

struct ListPartitionReassignmentsResponse {
  struct Partition {
    int32_t partition_index = 0;
    std::vector<int32_t> replicas;
    std::vector<int32_t> adding_replicas;
    std::vector<int32_t> removing_replicas;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("replicas", self.replicas);
      visit("adding_replicas", self.adding_replicas);
      visit("removing_replicas", self.removing_replicas);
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
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("topics", self.topics);
  }
};

ListPartitionReassignmentsResponse error_response(const ListPartitionReassignmentsRequest& request,
                                                  ErrorCode error);

}  // namespace mini_broker::protocol
