#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <mini_broker/values.hpp>

namespace mini_broker {

// By Kafka's numbers.
enum class ScramMechanism : std::int8_t { sha_256 = 1, sha_512 = 2 };

constexpr ScramMechanism scram_mechanisms[] = {ScramMechanism::sha_256, ScramMechanism::sha_512};

// OpenSSL's name for it.
constexpr const char* digest_of(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::sha_256 ? "SHA256" : "SHA512";
}

// What a SCRAM server keeps of a password (RFC 5802).
struct ScramSecret {
  static constexpr int least_iterations = 4096;
  static constexpr int most_iterations = 16384;

  static ScramSecret from_salted(ScramMechanism mechanism, int iterations, std::string salt,
                                 std::string_view salted_password);

  int iterations = least_iterations;
  std::string salt;
  std::string stored_key;
  std::string server_key;
};

// Throws UsageError for a name or password that SASL cannot carry.
void check_passwords(const Settings& passwords);

// Those who may log in. A user who was given with a password starts with both SCRAM credentials.
class Users {
 public:
  using Key = std::pair<std::string, ScramMechanism>;

  explicit Users(Settings passwords);

  // For PLAIN. Null for an unknown user.
  [[nodiscard]] const std::string* password_of(const std::string& user) const;

  // These two are nothing or null if there is no such credential. One that follows from a password
  // takes milliseconds to derive, so that is done once and only for a login.
  [[nodiscard]] std::optional<int> iterations_of(const Key& key) const;
  const ScramSecret* scram_secret(const Key& key);
  [[nodiscard]] std::set<std::string> scram_users() const;

  // Sets a credential, or with nothing deletes it.
  void alter(const Key& key, std::optional<ScramSecret> secret);
  // How the credentials differ from those that were given.
  [[nodiscard]] const std::map<Key, std::optional<ScramSecret>>& altered() const {
    return altered_;
  }

 private:
  Settings passwords_;
  std::map<Key, ScramSecret> derived_;
  std::map<Key, std::optional<ScramSecret>> altered_;
};

}  // namespace mini_broker
