#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "mini_broker/runtime/http/site.hpp"

namespace mini_broker::http {

// One request to a port such as "http://127.0.0.1:40123". An empty token is not sent. Throws
// std::runtime_error if there is no answer, or none in half a minute more than `wait`.
Response send_request(const std::string& url, const std::string& token, const Request& request,
                      std::chrono::milliseconds wait = {});

// For a value in a query.
std::string percent_encoded(std::string_view text);

}  // namespace mini_broker::http
