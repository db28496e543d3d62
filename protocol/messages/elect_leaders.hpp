#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ElectLeadersResponse;

// Holds a preferred (type 0) or unclean (1) election. Null partitions means all of them.
struct ElectLeadersRequest {
  using Response = ElectLeadersResponse;
  static constexpr ApiKey key = ApiKey::elect_leaders;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 2;

  struct Topic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, names(Subject::topic));
      visit("partitions", self.partitions, names(Subject::partition));
    }
  };

  int8_t election_type = 0;
  std::optional<std::vector<Topic>> topic_partitions{std::in_place};
  int32_t timeout_ms = 60000;

  static void fields(auto& self, auto& visit) {
    visit("election_type", self.election_type, since(1));
    visit("topic_partitions", self.topic_partitions);
    visit("timeout_ms", self.timeout_ms);
  }
};

struct ElectLeadersResponse {
  struct Partition {
    int32_t partition_id = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("partition_id", self.partition_id);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partition_result;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic);
      visit("partition_result", self.partition_result);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> replica_election_results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code, since(1));
    visit("replica_election_results", self.replica_election_results);
  }
};

ElectLeadersResponse error_response(const ElectLeadersRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
