#pragma once

#include <cstdint>
#include <string>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct EndTxnResponse;

// Commits or aborts a transaction. From v5 the reply carries the producer's next epoch.
struct EndTxnRequest {
  using Response = EndTxnResponse;
  static constexpr ApiKey key = ApiKey::end_txn;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 3;

  std::string transactional_id;
  int64_t producer_id = 0;
  int16_t producer_epoch = 0;
  bool committed = false;

  static void fields(auto& self, auto& visit) {
    visit("transactional_id", self.transactional_id, names(Subject::transaction));
    visit("producer_id", self.producer_id);
    visit("producer_epoch", self.producer_epoch);
    visit("committed", self.committed);
  }
};

struct EndTxnResponse {
  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int64_t producer_id = -1;
  int16_t producer_epoch = -1;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("producer_id", self.producer_id, since(5));
    visit("producer_epoch", self.producer_epoch, since(5));
  }
};

EndTxnResponse error_response(const EndTxnRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
