#include "mini_broker/core/security/mechanisms.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/core/security/users.hpp"

namespace mini_broker {
namespace {

// Applications match on these messages, so they are Kafka's.
constexpr std::string_view bad_plain_login = "Authentication failed: Invalid username or password";
constexpr std::string_view bad_scram_login =
    "Authentication failed during authentication due to invalid credentials with SASL mechanism ";
constexpr std::string_view bad_authorization_id =
    "Authentication failed: Client requested an authorization id that is different from username";

constexpr std::string_view unknown_user = "there is no such user";
constexpr std::string_view wrong_password = "the password is wrong";
constexpr std::string_view other_identity = "it asked to act as another user";
constexpr std::string_view malformed_token = "its token is malformed";

SaslStep refused_login(std::string_view mechanism, std::string_view user, std::string_view cause,
                       std::string_view answer) {
  constexpr std::size_t longest_shown = 100;
  return {SaslStep::Outcome::refused, std::string(answer),
          fmt::format("its {} login{} failed: {}", mechanism,
                      user.empty() ? "" : fmt::format(" as \"{}\"", user.substr(0, longest_shown)),
                      cause)};
}

std::vector<std::string_view> token_parts(std::string_view token, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t from = 0; from <= token.size();) {
    const std::size_t to = std::min(token.find(separator, from), token.size());
    parts.push_back(token.substr(from, to - from));
    from = to + 1;
  }
  return parts;
}

// RFC 4616.
class Plain final : public SaslMechanism {
 public:
  explicit Plain(const Users& users) : users_(users) {}

  SaslStep respond(std::string_view token) override {
    const auto parts = token_parts(token, '\0');
    if (parts.size() != 3) return refused_login("PLAIN", "", malformed_token, bad_plain_login);
    const std::string user(parts[1]);
    const std::string* password = users_.password_of(user);
    if (password == nullptr) return refused_login("PLAIN", user, unknown_user, bad_plain_login);
    if (!crypto::same_secret(*password, parts[2]))
      return refused_login("PLAIN", user, wrong_password, bad_plain_login);
    if (!parts[0].empty() && parts[0] != user)
      return refused_login("PLAIN", user, other_identity, bad_authorization_id);
    return {SaslStep::Outcome::accepted};
  }

 private:
  const Users& users_;
};

// SCRAM writes ',' as "=2C" and '=' as "=3D".
std::optional<std::string> scram_name(std::string_view escaped) {
  std::string name;
  while (!escaped.empty()) {
    const bool escape = escaped.front() == '=';
    if (escape && !escaped.starts_with("=2C") && !escaped.starts_with("=3D")) return std::nullopt;
    name += escaped.starts_with("=2C") ? ',' : escaped.front();
    escaped.remove_prefix(escape ? 3 : 1);
  }
  return name;
}

// RFC 5802, without channel binding, which Kafka lacks too.
class Scram final : public SaslMechanism {
 public:
  Scram(Users& users, std::string name, const char* digest)
      : users_(users), name_(std::move(name)), digest_(digest) {}

  SaslStep respond(std::string_view token) override {
    return nonce_.empty() ? challenge(token) : verify(token);
  }

 private:
  // "n,[a=IDENTITY],n=USER,r=NONCE[,...]"
  SaslStep challenge(std::string_view token) {
    const auto parts = token_parts(token, ',');
    if (parts.size() < 4 || parts[0] != "n" || !(parts[1].empty() || parts[1].starts_with("a=")) ||
        !parts[2].starts_with("n=") || !parts[3].starts_with("r=") || parts[3] == "r=") {
      return refusal(malformed_token);
    }
    auto user = scram_name(parts[2].substr(2));
    if (!user) return refusal(malformed_token);
    user_ = std::move(*user);
    if (users_.password_of(user_) == nullptr) return refusal(unknown_user);
    if (!parts[1].empty() && parts[1].substr(2) != parts[2].substr(2)) {
      return refused_login(name_, user_, other_identity, bad_authorization_id);
    }
    nonce_ = std::string(parts[3].substr(2)) + json::to_base64(crypto::random_bytes(18));
    std::string answer = fmt::format("r={},s={},i={}", nonce_,
                                     json::to_base64(users_.scram_secret(user_, digest_).salt),
                                     ScramSecret::iterations);
    said_ = fmt::format("{},{},", token.substr(parts[0].size() + parts[1].size() + 2), answer);
    return {SaslStep::Outcome::continues, std::move(answer)};
  }

  // "c=BINDING,r=NONCE[,...],p=PROOF"
  SaslStep verify(std::string_view token) {
    const auto parts = token_parts(token, ',');
    if (parts.size() < 3 || !parts[0].starts_with("c=") || !parts[1].starts_with("r=") ||
        !parts.back().starts_with("p=")) {
      return refusal(malformed_token);
    }
    // Before 2.6.1 librdkafka puts its own nonce in front once more, and Kafka lets it.
    if (!parts[1].ends_with(nonce_)) return refusal("it answered with another nonce");
    const auto proof = json::from_base64(parts.back().substr(2));
    const ScramSecret& secret = users_.scram_secret(user_, digest_);
    if (!proof || proof->size() != secret.stored_key.size()) return refusal(malformed_token);

    said_ += token.substr(0, token.rfind(','));
    std::string client_key = crypto::hmac(digest_, secret.stored_key, said_);
    std::ranges::transform(client_key, *proof, client_key.begin(),
                           [](char left, char right) { return static_cast<char>(left ^ right); });
    if (!crypto::same_secret(crypto::hash(digest_, client_key), secret.stored_key))
      return refusal(wrong_password);
    return {SaslStep::Outcome::accepted,
            "v=" + json::to_base64(crypto::hmac(digest_, secret.server_key, said_))};
  }

  [[nodiscard]] SaslStep refusal(std::string_view cause) const {
    return refused_login(name_, user_, cause, std::string(bad_scram_login) + name_);
  }

  Users& users_;
  std::string name_;
  const char* digest_;
  std::string user_;
  std::string nonce_;
  // The messages so far, which both sides sign.
  std::string said_;
};

}  // namespace

std::vector<std::string> sasl_mechanisms() { return {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}; }

std::unique_ptr<SaslMechanism> start_mechanism(const std::string& name, Users& users) {
  if (name == "PLAIN") return std::make_unique<Plain>(users);
  if (name == "SCRAM-SHA-256") return std::make_unique<Scram>(users, name, "SHA256");
  if (name == "SCRAM-SHA-512") return std::make_unique<Scram>(users, name, "SHA512");
  return nullptr;
}

}  // namespace mini_broker
