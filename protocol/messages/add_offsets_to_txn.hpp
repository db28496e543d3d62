#pragma once

#include <cstdint>
#include <string>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct AddOffsetsToTxnResponse;

// Adds a group's offsets to a transaction, ahead of TxnOffsetCommit.
struct AddOffsetsToTxnRequest {
  using Response = AddOffsetsToTxnResponse;
  static constexpr ApiKey key = ApiKey::add_offsets_to_txn;
  static constexpr int16_t min_version = 0, max_version = 4, first_flexible_version = 3;

  std::string transactional_id;
  int64_t producer_id = 0;
  int16_t producer_epoch = 0;
  std::string group_id;

  static void fields(auto& self, auto& visit) {
    visit("transactional_id", self.transactional_id, names(Subject::transaction));
    visit("producer_id", self.producer_id);
    visit("producer_epoch", self.producer_epoch);
    visit("group_id", self.group_id, names(Subject::group));
  }
};

struct AddOffsetsToTxnResponse {
  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
  }
};

AddOffsetsToTxnResponse error_response(const AddOffsetsToTxnRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
