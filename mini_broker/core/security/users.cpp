#include "mini_broker/core/security/users.hpp"

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/errors.hpp"

namespace mini_broker {

ScramSecret ScramSecret::from_salted(ScramMechanism mechanism, int iterations, std::string salt,
                                     std::string_view salted_password) {
  const char* digest = digest_of(mechanism);
  return {iterations, std::move(salt),
          crypto::hash(digest, crypto::hmac(digest, salted_password, "Client Key")),
          crypto::hmac(digest, salted_password, "Server Key")};
}

void check_passwords(const Settings& passwords) {
  for (const auto& [user, password] : passwords) {
    if (user.empty()) refuse("a user's name is empty");
    if (password.empty()) refuse("the password of user \"{}\" is empty", user);
    if ((user + password).find('\0') != std::string::npos) {
      refuse("a user's name or password holds a zero byte, which SASL cannot carry");
    }
  }
}

Users::Users(Settings passwords) : passwords_(std::move(passwords)) { check_passwords(passwords_); }

const std::string* Users::password_of(const std::string& user) const {
  const auto found = passwords_.find(user);
  return found == passwords_.end() ? nullptr : &found->second;
}

std::optional<int> Users::iterations_of(const Key& key) const {
  if (const auto found = altered_.find(key); found != altered_.end())
    return found->second ? std::optional(found->second->iterations) : std::nullopt;
  if (!passwords_.contains(key.first)) return std::nullopt;
  return ScramSecret::least_iterations;
}

const ScramSecret* Users::scram_secret(const Key& key) {
  const auto iterations = iterations_of(key);
  if (!iterations) return nullptr;
  if (const auto found = altered_.find(key); found != altered_.end()) return &*found->second;
  if (const auto found = derived_.find(key); found != derived_.end()) return &found->second;
  const auto& [user, mechanism] = key;
  const std::string salt = crypto::random_bytes(16);
  const std::string salted =
      crypto::pbkdf2(digest_of(mechanism), passwords_.at(user), salt, *iterations);
  return &(derived_[key] = ScramSecret::from_salted(mechanism, *iterations, salt, salted));
}

std::set<std::string> Users::scram_users() const {
  std::set<std::string> names;
  for (const auto& [user, password] : passwords_) {
    for (const ScramMechanism mechanism : scram_mechanisms) {
      if (iterations_of({user, mechanism})) names.insert(user);
    }
  }
  for (const auto& [key, secret] : altered_) {
    if (secret) names.insert(key.first);
  }
  return names;
}

void Users::alter(const Key& key, std::optional<ScramSecret> secret) {
  if (secret || passwords_.contains(key.first)) {
    altered_[key] = std::move(secret);
  } else {
    altered_.erase(key);
  }
}

}  // namespace mini_broker
