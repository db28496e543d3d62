#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeUserScramCredentialsResponse;

// Which SCRAM credentials users have, without their secrets.
struct DescribeUserScramCredentialsRequest {
  using Response = DescribeUserScramCredentialsResponse;
  static constexpr ApiKey key = ApiKey::describe_user_scram_credentials;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct User {
    std::string name;

    static void fields(auto& self, auto& visit) { visit("name", self.name); }
  };

  // Null or empty means all.
  std::optional<std::vector<User>> users;

  static void fields(auto& self, auto& visit) { visit("users", self.users); }
};

struct DescribeUserScramCredentialsResponse {
  struct Credential {
    int8_t mechanism = 0;
    int32_t iterations = 0;

    static void fields(auto& self, auto& visit) {
      visit("mechanism", self.mechanism);
      visit("iterations", self.iterations);
    }
  };

  struct User {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Credential> credential_infos;

    static void fields(auto& self, auto& visit) {
      visit("user", self.user);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
      visit("credential_infos", self.credential_infos);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<User> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("results", self.results);
  }
};

DescribeUserScramCredentialsResponse error_response(
    const DescribeUserScramCredentialsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
