#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mini_broker/runtime/http/access.hpp"

namespace mini_broker::http {

// Each is empty if the request lacks it.
struct OriginHeaders {
  std::string_view host;
  std::string_view origin;
  std::string_view fetch_site;
};

// Any web page can make a browser call a loopback port, directly or by pointing its own name at
// 127.0.0.1. Says why the request looks like that, or nothing if it does not.
std::optional<std::string> why_foreign(const OriginHeaders& headers, const Access& access);

}  // namespace mini_broker::http
