#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The unsigned JSON Web Tokens that Kafka takes for OAUTHBEARER unless it is told otherwise.
namespace mini_broker {

// The `unsecuredValidator` options of Kafka's login module.
struct TokenRules {
  std::string principal_claim = "sub";
  std::string scope_claim = "scope";
  std::vector<std::string> required_scopes;
  std::int64_t clock_skew_ms = 0;
};

struct TokenVerdict {
  // What is wrong with the token. Empty if it is accepted.
  std::string fault;
  bool lacks_scope = false;
  std::string principal;
  std::int64_t expires_at_ms = 0;
};

// Times are since 1970.
TokenVerdict check_token(std::string_view token, const TokenRules& rules, std::int64_t now_ms);

}  // namespace mini_broker
