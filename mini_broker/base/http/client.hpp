#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mini_broker/base/http/url.hpp"

namespace mini_broker::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct ClientRequest {
  std::string_view method;
  Url url;
  Headers headers;
  // JSON.
  std::string_view body;
  // For the connection, and then once more for the answer.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  std::size_t max_answer_bytes = std::size_t{64} << 20;
  // If set, it gets the body of a successful answer piece by piece, on another thread.
  std::function<void(std::string_view piece)> take_body;
};

struct Answer {
  unsigned status = 0;
  // Where a redirect points.
  std::string location;
  std::string body;

  [[nodiscard]] bool succeeded() const { return status / 100 == 2; }
};

// Whether a request can carry this header as it is.
bool is_header(std::string_view name, std::string_view value);

// One exchange in HTTP/1.1, which follows no redirect. An https:// server's certificate must be
// trusted and name the host. Throws std::runtime_error, whose message quotes nothing of the
// request.
Answer send(const ClientRequest& request);

}  // namespace mini_broker::http
