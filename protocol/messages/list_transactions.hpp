#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ListTransactionsResponse;

// The transactions that one node coordinates. An empty filter matches all.
struct ListTransactionsRequest {
  using Response = ListTransactionsResponse;
  static constexpr ApiKey key = ApiKey::list_transactions;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 0;

  std::vector<std::string> state_filters;
  std::vector<int64_t> producer_id_filters;
  int64_t duration_filter = -1;
  std::optional<std::string> transactional_id_pattern;

  static void fields(auto& self, auto& visit) {
    visit("state_filters", self.state_filters);
    visit("producer_id_filters", self.producer_id_filters);
    visit("duration_filter", self.duration_filter, since(1));
    visit("transactional_id_pattern", self.transactional_id_pattern, since(2));
  }
};

struct ListTransactionsResponse {
  struct Transaction {
    std::string transactional_id;
    int64_t producer_id = 0;
    std::string transaction_state;

    static void fields(auto& self, auto& visit) {
      visit("transactional_id", self.transactional_id);
      visit("producer_id", self.producer_id);
      visit("transaction_state", self.transaction_state);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> unknown_state_filters;
  std::vector<Transaction> transaction_states;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("unknown_state_filters", self.unknown_state_filters);
    visit("transaction_states", self.transaction_states);
  }
};

ListTransactionsResponse error_response(const ListTransactionsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
