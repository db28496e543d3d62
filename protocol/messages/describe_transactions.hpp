#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeTransactionsResponse;

// The state and partitions of transactions.
struct DescribeTransactionsRequest {
  using Response = DescribeTransactionsResponse;
  static constexpr ApiKey key = ApiKey::describe_transactions;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  std::vector<std::string> transactional_ids;

  static void fields(auto& self, auto& visit) {
    visit("transactional_ids", self.transactional_ids, names(Subject::transaction));
  }
};

struct DescribeTransactionsResponse {
  struct Topic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic);
      visit("partitions", self.partitions);
    }
  };

  struct Transaction {
    ErrorCode error_code = ErrorCode::none;
    std::string transactional_id;
    std::string transaction_state;
    int32_t transaction_timeout_ms = 0;
    int64_t transaction_start_time_ms = 0;
    int64_t producer_id = 0;
    int16_t producer_epoch = 0;
    std::vector<Topic> topics;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("transactional_id", self.transactional_id);
      visit("transaction_state", self.transaction_state);
      visit("transaction_timeout_ms", self.transaction_timeout_ms);
      visit("transaction_start_time_ms", self.transaction_start_time_ms);
      visit("producer_id", self.producer_id);
      visit("producer_epoch", self.producer_epoch);
      visit("topics", self.topics);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Transaction> transaction_states;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("transaction_states", self.transaction_states);
  }
};

DescribeTransactionsResponse error_response(const DescribeTransactionsRequest& request,
                                            ErrorCode error);

}  // namespace mini_broker::protocol
