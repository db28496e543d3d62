#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct FindCoordinatorResponse;

// The node that coordinates a group (key type 0) or a transaction (1). v4 asks for many at once.
struct FindCoordinatorRequest {
  using Response = FindCoordinatorResponse;
  static constexpr ApiKey key = ApiKey::find_coordinator;
  static constexpr int16_t min_version = 0, max_version = 6, first_flexible_version = 3;

  std::string coordinator_key;  // "key" on the wire; that name is taken by the API key.
  int8_t key_type = 0;
  std::vector<std::string> coordinator_keys;

  static void fields(auto& self, auto& visit) {
    visit("key", self.coordinator_key, until(3).names(coordinator_subject(self.key_type)));
    visit("key_type", self.key_type, since(1));
    visit("coordinator_keys", self.coordinator_keys,
          since(4).names(coordinator_subject(self.key_type)));
  }
};

struct FindCoordinatorResponse {
  struct Coordinator {
    std::string key;
    int32_t node_id = 0;
    std::string host;
    int32_t port = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("key", self.key);
      visit("node_id", self.node_id);
      visit("host", self.host);
      visit("port", self.port);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int32_t node_id = 0;
  std::string host;
  int32_t port = 0;
  std::vector<Coordinator> coordinators;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("error_code", self.error_code, until(3));
    visit("error_message", self.error_message, between(1, 3));
    visit("node_id", self.node_id, until(3));
    visit("host", self.host, until(3));
    visit("port", self.port, until(3));
    visit("coordinators", self.coordinators, since(4));
  }
};

FindCoordinatorResponse error_response(const FindCoordinatorRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
