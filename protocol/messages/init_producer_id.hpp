#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct InitProducerIdResponse;

// Gives a producer its id and epoch. v6 (two-phase commit) is unstable in Kafka 4.3 and left out.
struct InitProducerIdRequest {
  using Response = InitProducerIdResponse;
  static constexpr ApiKey key = ApiKey::init_producer_id;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 2;

  std::optional<std::string> transactional_id = "";
  int32_t transaction_timeout_ms = 0;
  int64_t producer_id = -1;
  int16_t producer_epoch = -1;

  static void fields(auto& self, auto& visit) {
    visit("transactional_id", self.transactional_id, names(Subject::transaction));
    visit("transaction_timeout_ms", self.transaction_timeout_ms);
    visit("producer_id", self.producer_id, since(3));
    visit("producer_epoch", self.producer_epoch, since(3));
  }
};

struct InitProducerIdResponse {
  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int64_t producer_id = -1;
  int16_t producer_epoch = 0;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("producer_id", self.producer_id);
    visit("producer_epoch", self.producer_epoch);
  }
};

InitProducerIdResponse error_response(const InitProducerIdRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
