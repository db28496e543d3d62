#include "mini_broker/runtime/http/origin.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/beast/core/string.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/runtime/net/addresses.hpp"

namespace mini_broker::http {
namespace {

std::vector<std::string_view> own_names(const Access& access) {
  std::vector<std::string_view> names{"127.0.0.1", "localhost", "[::1]"};
  if (!access.host.empty() && std::ranges::count(names, access.host) == 0)
    names.emplace_back(access.host);
  return names;
}

// Any port will do, so that a forwarded one works.
bool is_own_host(std::string_view host, const Access& access) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  // A container does not know the addresses that lead to it, and only a name can be pointed at us.
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (!access.is_local() &&
      is_ip_address(std::string(bracketed ? host.substr(1, host.size() - 2) : host)))
    return true;
  return std::ranges::any_of(own_names(access), [&](std::string_view name) {
    return boost::beast::iequals({host.data(), host.size()}, {name.data(), name.size()});
  });
}

}  // namespace

std::optional<std::string> why_foreign(const OriginHeaders& headers, const Access& access) {
  if (!headers.host.empty() && !is_own_host(headers.host, access)) {
    return fmt::format("the Host header {} is refused; valid hosts: {}", json::quote(headers.host),
                       fmt::join(own_names(access), ", "));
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
