#include "mini_broker/core/security/users.hpp"

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/errors.hpp"

namespace mini_broker {

Users::Users(Settings passwords) : passwords_(std::move(passwords)) {
  for (const auto& [user, password] : passwords_) {
    if (user.empty()) refuse("a user's name is empty");
    if (password.empty()) refuse("the password of user \"{}\" is empty", user);
    if ((user + password).find('\0') != std::string::npos) {
      refuse("a user's name or password holds a zero byte, which SASL cannot carry");
    }
  }
}

const std::string* Users::password_of(const std::string& user) const {
  const auto found = passwords_.find(user);
  return found == passwords_.end() ? nullptr : &found->second;
}

const ScramSecret& Users::scram_secret(const std::string& user, const char* digest) {
  if (const auto found = secrets_.find({user, digest}); found != secrets_.end())
    return found->second;
  std::string salt = crypto::random_bytes(16);
  const std::string salted =
      crypto::pbkdf2(digest, passwords_.at(user), salt, ScramSecret::iterations);
  return secrets_[{user, digest}] = {
             std::move(salt), crypto::hash(digest, crypto::hmac(digest, salted, "Client Key")),
             crypto::hmac(digest, salted, "Server Key")};
}

}  // namespace mini_broker
