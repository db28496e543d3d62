#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct SaslAuthenticateResponse;

// One step of a SASL exchange.
struct SaslAuthenticateRequest {
  using Response = SaslAuthenticateResponse;
  static constexpr ApiKey key = ApiKey::sasl_authenticate;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 2;

  Bytes auth_bytes;

  static void fields(auto& self, auto& visit) { visit("auth_bytes", self.auth_bytes); }
};

struct SaslAuthenticateResponse {
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  Bytes auth_bytes;
  int64_t session_lifetime_ms = 0;

  static void fields(auto& self, auto& visit) {
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("auth_bytes", self.auth_bytes);
    visit("session_lifetime_ms", self.session_lifetime_ms, since(1));
  }
};

SaslAuthenticateResponse error_response(const SaslAuthenticateRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
