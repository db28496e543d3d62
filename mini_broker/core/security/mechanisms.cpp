#include "mini_broker/core/security/mechanisms.hpp"

#include <strings.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/core/security/sasl_options.hpp"
#include "mini_broker/core/security/users.hpp"

namespace mini_broker {
namespace {

// Applications match on these messages, so they are Kafka's.
constexpr std::string_view bad_plain_login = "Authentication failed: Invalid username or password";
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

std::string invalid_credentials(const SaslContext& context, std::string_view mechanism) {
  return fmt::format(
      "Authentication failed during {}authentication due to invalid credentials with SASL "
      "mechanism {}",
      context.renews ? "re-" : "", mechanism);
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
  explicit Plain(SaslContext context) : context_(std::move(context)) {}

  SaslStep respond(std::string_view token) override {
    const auto parts = token_parts(token, '\0');
    if (parts.size() != 3) return refused_login("PLAIN", "", malformed_token, bad_plain_login);
    const std::string user(parts[1]);
    const Settings& own = context_.options.passwords;
    const std::string* password =
        own.contains(user) ? &own.at(user) : context_.users.password_of(user);
    if (password == nullptr) return refused_login("PLAIN", user, unknown_user, bad_plain_login);
    if (!crypto::same_secret(*password, parts[2]))
      return refused_login("PLAIN", user, wrong_password, bad_plain_login);
    if (!parts[0].empty() && parts[0] != user)
      return refused_login("PLAIN", user, other_identity, bad_authorization_id);
    return {.outcome = SaslStep::Outcome::accepted, .user = user};
  }

 private:
  SaslContext context_;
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
  Scram(SaslContext context, std::string name, ScramMechanism mechanism)
      : context_(std::move(context)), name_(std::move(name)), mechanism_(mechanism) {}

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
    const ScramSecret* secret = context_.users.scram_secret({user_, mechanism_});
    if (secret == nullptr) return refusal("there is no such user with this mechanism");
    secret_ = *secret;
    if (!parts[1].empty() && parts[1].substr(2) != parts[2].substr(2)) {
      return refused_login(name_, user_, other_identity, bad_authorization_id);
    }
    nonce_ = std::string(parts[3].substr(2)) + json::to_base64(crypto::random_bytes(18));
    std::string answer =
        fmt::format("r={},s={},i={}", nonce_, json::to_base64(secret_.salt), secret_.iterations);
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
    const char* digest = digest_of(mechanism_);
    if (!proof || proof->size() != secret_.stored_key.size()) return refusal(malformed_token);

    said_ += token.substr(0, token.rfind(','));
    std::string client_key = crypto::hmac(digest, secret_.stored_key, said_);
    std::ranges::transform(client_key, *proof, client_key.begin(),
                           [](char left, char right) { return static_cast<char>(left ^ right); });
    if (!crypto::same_secret(crypto::hash(digest, client_key), secret_.stored_key))
      return refusal(wrong_password);
    return {.outcome = SaslStep::Outcome::accepted,
            .answer = "v=" + json::to_base64(crypto::hmac(digest, secret_.server_key, said_)),
            .user = user_};
  }

  [[nodiscard]] SaslStep refusal(std::string_view cause) const {
    return refused_login(name_, user_, cause, invalid_credentials(context_, name_));
  }

  SaslContext context_;
  std::string name_;
  ScramMechanism mechanism_;
  std::string user_;
  // A copy, since the user may be deleted in mid-login.
  ScramSecret secret_;
  std::string nonce_;
  // The messages so far, which both sides sign.
  std::string said_;
};

struct BearerMessage {
  std::string_view identity;
  std::string_view token;
};

bool is_bearer_pair(std::string_view pair) {
  const std::size_t equals = pair.find('=');
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_text = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
  };
  return equals != 0 && equals != std::string_view::npos && equals + 1 < pair.size() &&
         std::ranges::all_of(pair.substr(0, equals), is_letter) &&
         std::ranges::all_of(pair, is_text);
}

// "n,[a=IDENTITY],^auth=Bearer TOKEN^[NAME=VALUE^...]^", where ^ is the byte 1.
std::optional<BearerMessage> bearer_message(std::string_view message) {
  const std::size_t start = message.find(",\1");
  if (!message.starts_with("n,") || start == std::string_view::npos || start < 2 ||
      !message.substr(start + 2).ends_with("\1\1")) {
    return std::nullopt;
  }
  std::string_view identity = message.substr(2, start - 2);
  if (!identity.empty() && (!identity.starts_with("a=") || identity.size() == 2))
    return std::nullopt;
  identity.remove_prefix(identity.empty() ? 0 : 2);

  std::string_view auth;
  for (const auto pair : token_parts(message.substr(start + 2, message.size() - start - 4), '\1')) {
    if (!is_bearer_pair(pair)) return std::nullopt;
    if (pair.starts_with("auth=")) auth = pair.substr(5);
  }
  constexpr std::string_view scheme = "Bearer ";
  const std::size_t token = auth.find_first_not_of(' ', scheme.size());
  if (token == std::string_view::npos ||
      strncasecmp(auth.data(), scheme.data(), scheme.size()) != 0)
    return std::nullopt;
  return BearerMessage{identity, auth.substr(token)};
}

// RFC 7628. A refusal goes out as a challenge first, which the client has to acknowledge.
class Bearer final : public SaslMechanism {
 public:
  explicit Bearer(SaslContext context) : context_(std::move(context)) {}

  SaslStep respond(std::string_view bytes) override {
    constexpr std::string_view name = "OAUTHBEARER";
    if (!error_.empty() && bytes == "\1") return {SaslStep::Outcome::refused, error_};
    const auto message = bearer_message(bytes);
    if (!message)
      return refused_login(name, "", malformed_token, invalid_credentials(context_, name));

    const TokenRules& rules = context_.options.tokens;
    const std::int64_t now_ms = context_.now_ms();
    TokenVerdict verdict = check_token(message->token, rules, now_ms);
    if (!verdict.fault.empty()) {
      error_ = verdict.lacks_scope
                   ? fmt::format(R"({{"status":"insufficient_scope", "scope":"[{}]"}})",
                                 fmt::join(rules.required_scopes, ", "))
                   : R"({"status":"invalid_token"})";
      SaslStep step = refused_login(name, verdict.principal, verdict.fault, error_);
      step.outcome = SaslStep::Outcome::continues;
      return step;
    }
    if (!message->identity.empty() && message->identity != verdict.principal) {
      return refused_login(
          name, verdict.principal, other_identity,
          fmt::format("Authentication failed: Client requested an authorization id ({}) that is "
                      "different from the token's principal name ({})",
                      shortened(message->identity, 1000), shortened(verdict.principal, 1000)));
    }
    return {.outcome = SaslStep::Outcome::accepted,
            .user = std::move(verdict.principal),
            .lifetime_ms = std::max<std::int64_t>(verdict.expires_at_ms - now_ms, 0)};
  }

 private:
  SaslContext context_;
  std::string error_;
};

}  // namespace

std::unique_ptr<SaslMechanism> start_mechanism(const std::string& name, SaslContext context) {
  if (name == "PLAIN") return std::make_unique<Plain>(std::move(context));
  if (name == "OAUTHBEARER") return std::make_unique<Bearer>(std::move(context));
  return std::make_unique<Scram>(
      std::move(context), name,
      name == "SCRAM-SHA-256" ? ScramMechanism::sha_256 : ScramMechanism::sha_512);
}

}  // namespace mini_broker
