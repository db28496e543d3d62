#include "mini_broker/runtime/net/addresses.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <boost/asio/ip/address.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

std::optional<boost::asio::ip::address> parse_address(const std::string& text) {
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address(text, error);
  return error ? std::nullopt : std::optional(address);
}

// Underscores are not valid in DNS, but the names of containers have them.
bool is_host_name(const std::string& text) {
  constexpr std::size_t longest = 253;
  return text.size() <= longest && std::ranges::all_of(text, [](char c) {
           return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                  c == '.' || c == '-' || c == '_';
         });
}

void check_ports(const char* name, int first, int count) {
  constexpr int last_port = 65535;
  if (first < 0 || (first > 0 && count > last_port - first + 1))
    refuse("{} is {}, but the nodes' ports must be from 1 to {}", name, first, last_port);
}

void check_advertised(const std::string& host) {
  const auto address = parse_address(host);
  if (address ? address->is_unspecified() : !is_host_name(host))
    refuse(R"(the advertised host "{}" is no name or address that a client can use)",
           printable(host));
}

}  // namespace

void resolve_addresses(ClusterOptions& options) {
  check_ports("port", options.port, options.brokers);
  check_ports("the advertised port", options.advertised_port, options.brokers);
  if (options.advertised_port != 0 && options.port == 0)
    refuse("an advertised port needs a fixed port to map to, but the port is 0");
  if (!is_ip_address(options.listen_address)) {
    refuse(R"(the listen address "{}" is no IP address, such as 127.0.0.1 or 0.0.0.0)",
           printable(options.listen_address));
  }
  std::string& host = options.advertised_host;
  if (host.empty()) host = reachable_address(options.listen_address);
  check_advertised(host);
}

void check_hosts(const ListenerPlan& listener) {
  if (!is_ip_address(listener.host) && !is_host_name(listener.host))
    refuse(R"(the host "{}" of listener {} is no name or address)", listener.host, listener.name);
  check_advertised(listener.advertised_host);
}

std::string bound_address(const ListenerPlan& listener, const ClusterOptions& options) {
  if (listener.host == "localhost") return "127.0.0.1";
  return is_ip_address(listener.host) ? listener.host : options.listen_address;
}

bool is_ip_address(const std::string& text) { return parse_address(text).has_value(); }

std::string reachable_address(const std::string& listen_address) {
  const auto address = parse_address(listen_address);
  if (!address || !address->is_unspecified()) return listen_address;
  return address->is_v4() ? "127.0.0.1" : "::1";
}

}  // namespace mini_broker
