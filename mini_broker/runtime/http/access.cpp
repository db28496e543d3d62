#include "mini_broker/runtime/http/access.hpp"

#include <algorithm>

#include <boost/beast/core/string.hpp>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker::http {
namespace {

std::string token_in(std::string_view authorization) {
  const std::string scheme(authorization.substr(0, authorization.find(' ')));
  authorization.remove_prefix(
      std::min(authorization.find_first_not_of(' ', scheme.size()), authorization.size()));
  if (boost::beast::iequals(scheme, "Bearer")) return std::string(authorization);
  if (!boost::beast::iequals(scheme, "Basic")) return {};
  const std::string login = json::from_base64(authorization).value_or("");
  return login.substr(login.find(':') + 1);
}

}  // namespace

bool Access::admits(std::string_view authorization) const {
  // Digests have one length, so the time taken does not tell the token's either.
  return token.empty() || crypto::same_secret(crypto::hash("SHA256", token_in(authorization)),
                                              crypto::hash("SHA256", token));
}

}  // namespace mini_broker::http
