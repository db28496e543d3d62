#include "mini_broker/core/security/bearer_token.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/document.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {
namespace {

// Null unless the part is a JSON object in base64url.
json::Json object_in(std::string_view part) {
  std::string padded(part);
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.append((4 - padded.size() % 4) % 4, '=');
  try {
    json::Json object = json::parse(json::from_base64(padded).value_or(""));
    return object.is_object() ? object : json::Json();
  } catch (const UsageError&) {
    return {};
  }
}

// As in Kafka, a string is one scope even if it has spaces.
bool grants_scope(const json::Json& claim, const std::string& scope) {
  const auto is_it = [&](const json::Json& item) {
    return item.is_string() && without_outer_blanks(item.get_ref<const std::string&>()) == scope;
  };
  return claim.is_array() ? std::any_of(claim.begin(), claim.end(), is_it) : is_it(claim);
}

// The claim is in seconds. The result is far enough from the type's limits to add a time to.
std::optional<std::int64_t> claimed_time_ms(const json::Json& claim) {
  constexpr double furthest = 1e15;
  if (!claim.is_number()) return std::nullopt;
  return std::llround(std::clamp(claim.get<double>() * 1000, -furthest, furthest));
}

}  // namespace

TokenVerdict check_token(std::string_view token, const TokenRules& rules, std::int64_t now_ms) {
  if (std::ranges::count(token, '.') != 2) return {"the token is no JSON Web Token"};
  const std::size_t first = token.find('.');
  const std::size_t second = token.rfind('.');
  json::Json header = object_in(token.substr(0, first));
  json::Json claims = object_in(token.substr(first + 1, second - first - 1));
  if (header.is_null() || claims.is_null()) return {"the token's header or claims are malformed"};
  if (header["alg"] != "none" || second + 1 != token.size())
    return {"the token is signed, but only unsecured ones are taken"};

  const bool has_issue_time = claims.contains("iat");
  const auto issued = claimed_time_ms(claims["iat"]);
  const auto expires = claimed_time_ms(claims["exp"]);
  const json::Json& name = claims[rules.principal_claim];
  if (!name.is_string() || without_outer_blanks(name.get_ref<const std::string&>()).empty())
    return {fmt::format("the token has no name in its claim \"{}\"", rules.principal_claim)};
  TokenVerdict verdict{.principal = name.get<std::string>(), .expires_at_ms = expires.value_or(0)};
  if (!expires) {
    verdict.fault = "the token has no time in its claim \"exp\"";
  } else if (has_issue_time && !issued) {
    verdict.fault = "the token has no time in its claim \"iat\"";
  } else if (claims[rules.scope_claim].is_number()) {
    verdict.fault = "the token has a number for its scope";
  } else if (issued && *issued > now_ms + rules.clock_skew_ms) {
    verdict.fault = "the token was issued in the future";
  } else if (*expires <= now_ms - rules.clock_skew_ms) {
    verdict.fault = "the token has expired";
  } else if (issued && *expires <= *issued) {
    verdict.fault = "the token expires before it was issued";
  }
  for (const std::string& scope : rules.required_scopes) {
    if (!verdict.fault.empty() || grants_scope(claims[rules.scope_claim], scope)) continue;
    verdict.fault = fmt::format("the token lacks the scope \"{}\"", scope);
    verdict.lacks_scope = true;
  }
  return verdict;
}

}  // namespace mini_broker
