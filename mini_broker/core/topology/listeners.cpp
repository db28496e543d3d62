#include "mini_broker/core/topology/listeners.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {
namespace {

constexpr int highest_port = 65535;
constexpr std::string_view security_protocols[] = {"PLAINTEXT", "SSL", "SASL_PLAINTEXT",
                                                   "SASL_SSL"};

struct NamedAddress {
  std::string name;
  std::string host;
  int port = 0;
};

// Kafka ignores the case of a listener's name, and the blanks that a folded YAML value has.
std::string listener_word(std::string_view text) {
  std::string word;
  for (const char letter : text) {
    if (std::string_view(" \t\r\n").find(letter) != std::string_view::npos) continue;
    word += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return word;
}

std::vector<std::string> listed_in(const Settings& given, const std::string& setting) {
  const auto found = given.find(setting);
  if (found == given.end()) return {};
  std::vector<std::string> items = list_items(found->second);
  std::erase(items, "");
  return items;
}

NamedAddress named_address(const std::string& setting, std::string_view item) {
  const std::size_t mark = item.find("://");
  const std::size_t colon = item.rfind(':');
  NamedAddress address{listener_word(item.substr(0, mark))};
  const char* const end = item.data() + item.size();
  const auto port = std::from_chars(item.data() + (colon + 1), end, address.port);
  if (mark == std::string_view::npos || address.name.empty() || colon == mark ||
      port.ec != std::errc{} || port.ptr != end || address.port < 0 ||
      address.port > highest_port) {
    refuse("{} has \"{}\", but each item must be NAME://HOST:PORT, with a port from 0 to {}",
           setting, shortened(item, 100), highest_port);
  }
  std::string_view host = item.substr(mark + 3, colon - mark - 3);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  address.host = host;
  return address;
}

// Those of the controller are left out, since no client uses them.
std::vector<NamedAddress> addresses_in(const Settings& given, const std::string& setting) {
  std::set<std::string> controllers;
  for (const std::string& name : listed_in(given, "controller.listener.names"))
    controllers.insert(listener_word(name));
  if (controllers.empty()) controllers.insert("CONTROLLER");

  std::vector<NamedAddress> addresses;
  for (const std::string& item : listed_in(given, setting)) {
    NamedAddress address = named_address(setting, item);
    if (controllers.contains(address.name)) continue;
    if (std::ranges::count(addresses, address.name, &NamedAddress::name) != 0)
      refuse("{} has {} twice", setting, address.name);
    if (addresses.size() == max_listeners)
      refuse("{} has more than {} listeners", setting, max_listeners);
    addresses.push_back(std::move(address));
  }
  return addresses;
}

// By the listener's name. One that is named after a protocol need not be listed.
std::map<std::string, std::string> protocols_in(const Settings& given) {
  std::map<std::string, std::string> protocols;
  for (const std::string_view name : security_protocols) protocols[std::string(name)] = name;
  for (const std::string& item : listed_in(given, "listener.security.protocol.map")) {
    const std::string pair = listener_word(item);
    const std::size_t colon = pair.find(':');
    if (colon == std::string::npos ||
        std::ranges::count(security_protocols, pair.substr(colon + 1)) == 0) {
      refuse("listener.security.protocol.map has \"{}\", but each item must be NAME: and one of {}",
             shortened(item, 100), list_of(security_protocols));
    }
    protocols[pair.substr(0, colon)] = pair.substr(colon + 1);
  }
  return protocols;
}

// As in Kafka, SASL_SSL asks for a certificate only by a setting with the listener's prefix.
bool wants_certificate(const Settings& given, const ListenerPlan& listener) {
  const auto* setting = listener_setting(given, listener.name, "ssl.client.auth");
  if (setting == nullptr || (listener.sasl.wanted() && setting->first == "ssl.client.auth"))
    return false;
  const std::string choice = listener_word(setting->second);
  if (choice != "NONE" && choice != "REQUIRED")
    refuse("{} is \"{}\", but must be none or required", setting->first, setting->second);
  return choice == "REQUIRED";
}

void secure_listener(ListenerPlan& listener, std::string_view protocol,
                     const ClusterOptions& options) {
  if (protocol.starts_with("SASL")) listener.sasl = sasl_options(options.config, listener.name);
  if (!protocol.ends_with("SSL")) return;
  const bool mutual = wants_certificate(options.config, listener) || options.tls == Tls::mutual;
  listener.tls = mutual ? Tls::mutual : Tls::on;
}

std::string usual_host(const ClusterOptions& options) {
  return options.advertised_host.empty() ? "127.0.0.1" : options.advertised_host;
}

ListenerPlan only_listener(const ClusterOptions& options) {
  const bool sasl = !options.users.empty() || options.config.contains("sasl.enabled.mechanisms");
  ListenerPlan listener{.name = fmt::format("{}{}", sasl ? "SASL_" : "",
                                            options.tls == Tls::off ? "PLAINTEXT" : "SSL"),
                        .port = options.port,
                        .advertised_host = usual_host(options),
                        .advertised_port = options.advertised_port};
  secure_listener(listener, listener.name, options);
  return listener;
}

void advertise_at(std::vector<ListenerPlan>& listeners, const NamedAddress& address) {
  const auto listener = std::ranges::find(listeners, address.name, &ListenerPlan::name);
  if (listener == listeners.end())
    refuse("advertised.listeners has {}, which is not in listeners", address.name);
  if (!address.host.empty()) listener->advertised_host = address.host;
  if (address.port == 0 || address.port == listener->port) return;
  if (listener->port == 0) {
    refuse("advertised.listeners gives {} a port, so listeners must give it a fixed one",
           address.name);
  }
  listener->advertised_port = address.port;
}

// The test and the program's own output are for clients on this machine.
void put_local_listener_first(std::vector<ListenerPlan>& listeners, const Settings& given) {
  const std::vector<std::string> internal = listed_in(given, "inter.broker.listener.name");
  const auto best = std::ranges::min_element(listeners, {}, [&](const ListenerPlan& listener) {
    const std::string& host = listener.advertised_host;
    return std::pair(host != "localhost" && host != "::1" && !host.starts_with("127."),
                     !internal.empty() && listener.name == listener_word(internal.front()));
  });
  std::rotate(listeners.begin(), best, best + 1);
}

// Otherwise a test would pass without the security that it asked for.
void check_security_is_used(const std::vector<ListenerPlan>& listeners,
                            const ClusterOptions& options) {
  const auto has_sasl = [](const ListenerPlan& listener) { return listener.sasl.wanted(); };
  const auto has_tls = [](const ListenerPlan& listener) { return listener.tls != Tls::off; };
  if (!options.users.empty() && std::ranges::none_of(listeners, has_sasl))
    refuse("there are users, but no listener has the protocol SASL_PLAINTEXT or SASL_SSL");
  if (options.tls != Tls::off && std::ranges::none_of(listeners, has_tls))
    refuse("TLS is on, but no listener has the protocol SSL or SASL_SSL");
}

}  // namespace

std::string ListenerPlan::protocol() const {
  return fmt::format("{}{}", sasl.wanted() ? "SASL_" : "", tls == Tls::off ? "PLAINTEXT" : "SSL");
}

std::vector<ListenerPlan> plan_listeners(const ClusterOptions& options) {
  const Settings& given = options.config;
  const std::vector<NamedAddress> advertised = addresses_in(given, "advertised.listeners");
  std::vector<NamedAddress> bound = addresses_in(given, "listeners");
  if (bound.empty() && !listed_in(given, "listeners").empty())
    refuse("listeners has only the controller's, so no client could connect");
  // Kafka's container images do the same.
  if (bound.empty()) {
    for (const NamedAddress& address : advertised)
      bound.push_back({address.name, "", address.port});
  }
  if (bound.empty()) return {only_listener(options)};

  const auto protocols = protocols_in(given);
  std::vector<ListenerPlan> listeners;
  for (const auto& [name, host, port] : bound) {
    const auto protocol = protocols.find(name);
    if (protocol == protocols.end())
      refuse("listener {} needs a protocol in listener.security.protocol.map", name);
    const bool is_anywhere = host.empty() || host == "0.0.0.0" || host == "::";
    listeners.push_back({name, host, port, is_anywhere ? usual_host(options) : host});
    secure_listener(listeners.back(), protocol->second, options);
  }
  for (const NamedAddress& address : advertised) advertise_at(listeners, address);
  check_security_is_used(listeners, options);
  put_local_listener_first(listeners, given);
  return listeners;
}

void check_listener_ports(const std::vector<ListenerPlan>& listeners, int nodes) {
  for (auto one = listeners.begin(); one != listeners.end(); ++one) {
    const int highest = std::max(one->port, one->advertised_port);
    if (highest != 0 && highest > highest_port - nodes + 1) {
      refuse("listener {} starts at port {}, but the ports of {} nodes must end by {}", one->name,
             highest, nodes, highest_port);
    }
    for (auto other = listeners.begin(); other != one; ++other) {
      if (one->port == 0 || other->port == 0 || std::abs(one->port - other->port) >= nodes)
        continue;
      refuse(
          "listeners {} and {} start at ports {} and {}, but those must be at least {} apart, "
          "since each node takes the next port",
          other->name, one->name, other->port, one->port, nodes);
    }
  }
}

}  // namespace mini_broker
