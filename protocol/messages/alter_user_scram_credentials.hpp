#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct AlterUserScramCredentialsResponse;

// Sets and deletes SCRAM credentials. The client salts the password, so that never travels.
struct AlterUserScramCredentialsRequest {
  using Response = AlterUserScramCredentialsResponse;
  static constexpr ApiKey key = ApiKey::alter_user_scram_credentials;
  static constexpr int16_t min_version = 0, max_version = 0, first_flexible_version = 0;

  struct Deletion {
    std::string name;
    int8_t mechanism = 0;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("mechanism", self.mechanism);
    }
  };

  struct Upsertion {
    std::string name;
    int8_t mechanism = 0;
    int32_t iterations = 0;
    Bytes salt;
    Bytes salted_password;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("mechanism", self.mechanism);
      visit("iterations", self.iterations);
      visit("salt", self.salt);
      visit("salted_password", self.salted_password);
    }
  };

  std::vector<Deletion> deletions;
  std::vector<Upsertion> upsertions;

  static void fields(auto& self, auto& visit) {
    visit("deletions", self.deletions);
    visit("upsertions", self.upsertions);
  }
};

struct AlterUserScramCredentialsResponse {
  struct User {
    std::string user;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& visit) {
      visit("user", self.user);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<User> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("results", self.results);
  }
};

AlterUserScramCredentialsResponse error_response(const AlterUserScramCredentialsRequest& request,
                                                 ErrorCode error);

}  // namespace mini_broker::protocol
