#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <mini_broker/values.hpp>

namespace mini_broker {

// What a SCRAM server keeps of a password (RFC 5802).
struct ScramSecret {
  static constexpr int iterations = 4096;

  std::string salt;
  std::string stored_key;
  std::string server_key;
};

// Those who may log in.
class Users {
 public:
  // Throws UsageError for a name or password that SASL cannot carry.
  explicit Users(Settings passwords);

  [[nodiscard]] bool any() const { return !passwords_.empty(); }
  // Null for an unknown user.
  [[nodiscard]] const std::string* password_of(const std::string& user) const;
  // For a known user. It takes milliseconds to derive, so that is done once and only when needed.
  const ScramSecret& scram_secret(const std::string& user, const char* digest);

 private:
  Settings passwords_;
  std::map<std::pair<std::string, std::string>, ScramSecret> secrets_;
};

}  // namespace mini_broker
