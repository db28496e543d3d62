#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct SaslHandshakeResponse;

// Picks a SASL mechanism. After v0 the tokens travel bare; after v1, in SaslAuthenticate.
struct SaslHandshakeRequest {
  using Response = SaslHandshakeResponse;
  static constexpr ApiKey key = ApiKey::sasl_handshake;
  static constexpr int16_t min_version = 0, max_version = 1,
                           first_flexible_version = never_flexible;

  std::string mechanism;

  static void fields(auto& self, auto& visit) { visit("mechanism", self.mechanism); }
};

struct SaslHandshakeResponse {
  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> mechanisms;

  static void fields(auto& self, auto& visit) {
    visit("error_code", self.error_code);
    visit("mechanisms", self.mechanisms);
  }
};

SaslHandshakeResponse error_response(const SaslHandshakeRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
