#pragma once

#include <string>
#include <string_view>

namespace mini_broker {

// "kafka:9092" or "[::1]:9092"
inline std::string host_and_port(std::string_view host, int port) {
  const bool is_ipv6 = host.find(':') != std::string_view::npos;
  return (is_ipv6 ? '[' + std::string(host) + ']' : std::string(host)) + ':' + std::to_string(port);
}

}  // namespace mini_broker
