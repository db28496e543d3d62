#include "mini_broker/http/origin.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/beast/core/string.hpp>

#include "mini_broker/json/input.hpp"

namespace mini_broker::http {
namespace {

constexpr std::array<std::string_view, 3> loopback_names{"127.0.0.1", "localhost", "[::1]"};

// Any port will do, so that a forwarded one works.
bool is_loopback_host(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return std::ranges::any_of(loopback_names, [&](std::string_view name) {
    return boost::beast::iequals({host.data(), host.size()}, {name.data(), name.size()});
  });
}

}  // namespace

std::optional<std::string> why_foreign(const OriginHeaders& headers) {
  if (!headers.host.empty() && !is_loopback_host(headers.host)) {
    return fmt::format("the Host header {} is refused; valid hosts: {}", json::quote(headers.host),
                       fmt::join(loopback_names, ", "));
  }
  if (!headers.origin.empty() && headers.origin != fmt::format("http://{}", headers.host)) {
    return fmt::format("the Origin header {} is refused; other sites' pages may not call this port",
                       json::quote(headers.origin));
  }
  if (headers.fetch_site == "cross-site" || headers.fetch_site == "same-site") {
    return "the Sec-Fetch-Site header is refused; other sites' pages may not call this port";
  }
  return {};
}

}  // namespace mini_broker::http
