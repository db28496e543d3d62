#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mini_broker::http {

struct Url {
  bool tls = false;
  // In lower case. An IPv6 address has its brackets.
  std::string host;
  std::string port;
  // The path and the query, still percent-encoded.
  std::string target;

  // "HOST:PORT", or the host alone for the scheme's usual port.
  [[nodiscard]] std::string authority() const;
  // "https://HOST:PORT"
  [[nodiscard]] std::string origin() const;
};

// Nothing unless it is an http:// or https:// address with no user or password.
std::optional<Url> parse_url(std::string_view text);
// The text of an address without its user, password and query, which may be secret.
std::string without_secrets(std::string_view url);

// For a value in a path or a query.
std::string percent_encoded(std::string_view text);
// A % without two hex digits stands for itself.
std::string percent_decoded(std::string_view text);

}  // namespace mini_broker::http
