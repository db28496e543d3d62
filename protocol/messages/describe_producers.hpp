#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeProducersResponse;

// The idempotent and transactional producers that a partition remembers.
struct DescribeProducersRequest {
  using Response = DescribeProducersResponse;
  static constexpr ApiKey key = ApiKey::describe_producers;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Topic {
    std::string name;
    std::vector<int32_t> partition_indexes;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("partition_indexes", self.partition_indexes, names(Subject::partition));
    }
  };

  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) { visit("topics", self.topics); }
};

struct DescribeProducersResponse {
  struct Producer {
    int64_t producer_id = 0;
    int32_t producer_epoch = 0;
    int32_t last_sequence = -1;
    int64_t last_timestamp = -1;
    int32_t coordinator_epoch = 0;
    int64_t current_txn_start_offset = -1;

    static void fields(auto& self, auto& visit) {
      visit("producer_id", self.producer_id);
      visit("producer_epoch", self.producer_epoch);
      visit("last_sequence", self.last_sequence);
      visit("last_timestamp", self.last_timestamp);
      visit("coordinator_epoch", self.coordinator_epoch);
      visit("current_txn_start_offset", self.current_txn_start_offset);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Producer> active_producers;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("active_producers", self.active_producers);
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
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
  }
};

DescribeProducersResponse error_response(const DescribeProducersRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
