#pragma once

#include <string>
#include <string_view>

namespace mini_broker::http {

// Who can reach a port, and what they must show.
struct Access {
  // The IP address to listen on.
  std::string address = "127.0.0.1";
  // A name that the Host header may have, beside those of loopback.
  std::string host;
  // If not empty, each request must carry it.
  std::string token;

  [[nodiscard]] bool is_local() const { return address == "127.0.0.1" || address == "::1"; }
  // Takes a bearer token, or from a browser's login box any user with the token as the password.
  [[nodiscard]] bool admits(std::string_view authorization) const;
};

}  // namespace mini_broker::http
