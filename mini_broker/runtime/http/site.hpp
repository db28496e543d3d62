#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mini_broker/runtime/http/access.hpp"

namespace mini_broker::http {

// Valid until the handler returns.
struct Request {
  std::string_view method;
  // The target before and after its "?", still percent-encoded.
  std::string_view path;
  std::string_view query;
  std::string_view body;
  // Expires if the caller hangs up.
  std::weak_ptr<const void> caller;
};

struct Response {
  unsigned status = 200;
  std::string body = "{}";
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
  // The connection is closed with nothing sent.
  bool is_dropped = false;
  // For a body too large to hold. Once what came before is sent, this appends the next piece, and
  // returns whether another follows. If it throws, the client finds the answer cut short.
  std::function<bool(std::string& piece)> more;
};

// Sends the response. Any thread may call it, at any later time, and it never blocks.
using Reply = std::function<void(Response)>;

// What a port serves. The server's thread makes every call.
struct Site {
  // Calls `reply` once, now or later. It must not throw, and the port waits while it runs.
  std::function<void(const Request& request, const Reply& reply)> handle;
  // Words the refusal of a request that never reaches `handle`.
  std::function<Response(unsigned status, std::string_view message)> refusal;
  // Hears that the port cannot accept connections, or has had to drop one.
  std::function<void(const std::string& reason)> failed;
  std::size_t max_body_bytes = 0;
  Access access;
};

}  // namespace mini_broker::http
