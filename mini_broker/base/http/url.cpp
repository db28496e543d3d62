#include "mini_broker/base/http/url.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include "mini_broker/base/read_number.hpp"

namespace mini_broker::http {
namespace {

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_unreserved(char c) {
  return (lower_case(c) >= 'a' && lower_case(c) <= 'z') || (c >= '0' && c <= '9') || c == '-' ||
         c == '_' || c == '.' || c == '~';
}

bool is_host(std::string_view host) {
  if (host.size() > 2 && host.starts_with('[') && host.ends_with(']'))
    return host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1;
  return !host.empty() && std::ranges::all_of(host, is_unreserved);
}

const char* usual_port(bool tls) { return tls ? "443" : "80"; }

}  // namespace

std::string Url::authority() const { return port == usual_port(tls) ? host : host + ':' + port; }
std::string Url::origin() const { return (tls ? "https://" : "http://") + authority(); }

std::optional<Url> parse_url(std::string_view text) {
  if (!std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; })) return {};
  Url url{.tls = text.starts_with("https://")};
  if (!url.tls && !text.starts_with("http://")) return {};
  text = text.substr(0, text.find('#')).substr(url.tls ? 8 : 7);
  url.host = text.substr(0, text.find_first_of("/?"));
  url.target = text.substr(url.host.size());
  if (!url.target.starts_with('/')) url.target.insert(0, 1, '/');
  url.port = usual_port(url.tls);
  if (const std::size_t colon = url.host.rfind(':');
      colon != std::string::npos && !url.host.ends_with(']')) {
    std::uint16_t port = 0;
    if (!read_number(std::string_view(url.host).substr(colon + 1), port, 10)) return {};
    url.port = std::to_string(port);
    url.host.resize(colon);
  }
  std::ranges::transform(url.host, url.host.begin(), lower_case);
  return is_host(url.host) ? std::optional(url) : std::nullopt;
}

std::string without_secrets(std::string_view url) {
  // A password as people type it may hold any character, so all before the last @ goes.
  const std::size_t at = url.rfind('@');
  if (at == std::string_view::npos) return std::string(url.substr(0, url.find_first_of("?#")));
  const bool may_be_in_query = url.find_first_of("?#") < at;
  return may_be_in_query ? "***" : "***@" + without_secrets(url.substr(at + 1));
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    encoded += is_unreserved(c) ? std::string(1, c)
                                : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped =
        text.size() >= 3 && text.front() == '%' && read_number(text.substr(1, 2), byte, 16);
    bytes += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return bytes;
}

}  // namespace mini_broker::http
