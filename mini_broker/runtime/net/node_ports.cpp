#include "mini_broker/runtime/net/node_ports.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <fmt/format.h>

#include "mini_broker/base/address.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/runtime/net/addresses.hpp"

namespace mini_broker {
namespace {

rlim_t most_descriptors() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return descriptors.rlim_cur;
}

}  // namespace

void NodePorts::open_entrance(const Entrance& entrance) {
  // The rest is for connections, and for nodes that move or join.
  if (!entrance.owner.empty() && ports_.size() >= most_descriptors() / 4 * 3) {
    refuse(
        "there is no room for another client's own address: those that are in use, or were given "
        "out in the last ten minutes, take {} of the {} file descriptors; use fewer names, or "
        "raise the limit with `ulimit -n`",
        ports_.size(), most_descriptors());
  }
  std::vector<Port> opened;
  for (const int node : nodes_.all()) open(opened, entrance, node, false, nodes_.is_running(node));
  keep(std::move(opened));
}

void NodePorts::open_node(int node, bool anywhere) {
  constexpr std::size_t most_former = 64;
  std::vector<Port> opened;
  for (const auto& [entrance, ports] : nodes_.ports()) open(opened, entrance, node, anywhere, true);
  for (Port& port : ports_) {
    if (port.node == node) former_.push_back(std::move(port.listener));
  }
  std::erase_if(ports_, [](const Port& port) { return !port.listener; });
  while (former_.size() > most_former) former_.pop_front();
  keep(std::move(opened));
}

void NodePorts::close_entrance(const Entrance& entrance) {
  std::erase_if(ports_, [&](const Port& port) { return port.entrance == entrance; });
  nodes_.forget_ports(entrance);
}

bool NodePorts::are_many() const {
  // The system has only some 28,000 free ports, however many descriptors it allows.
  constexpr rlim_t most_ports = 4096;
  return ports_.size() >= std::min(most_descriptors() / 2, most_ports);
}

void NodePorts::open(std::vector<Port>& opened, const Entrance& entrance, int node, bool anywhere,
                     bool listens) {
  namespace ip = boost::asio::ip;
  const ListenerPlan& plan = nodes_.listeners()[entrance.listener];
  const int port = anywhere || plan.port == 0 || !entrance.owner.empty() ? 0 : plan.port + node - 1;
  std::vector<ip::address> hosts{ip::make_address(bound_address(plan, options_))};
  // People type "localhost" with a fixed port, and some clients then try only IPv6.
  if (port != 0 && (hosts[0] == ip::address_v4::loopback() || hosts[0] == ip::address_v4::any()))
    hosts.emplace_back(ip::address_v6::loopback());

  for (const ip::address& host : hosts) {
    try {
      auto listener = std::make_unique<Listener>(
          io_, ip::tcp::endpoint(host, static_cast<std::uint16_t>(port)),
          [this, entrance, node](ip::tcp::socket socket) {
            owner_.accept(entrance, node, std::move(socket));
          },
          [this](const std::string& reason) { owner_.fail(reason); });
      if (listens) listener->listen();
      opened.push_back({entrance, node, std::move(listener)});
    } catch (const boost::system::system_error& error) {
      const bool has_no_ipv6 = host != hosts[0] &&
                               error.code() != boost::asio::error::address_in_use &&
                               error.code() != boost::asio::error::no_descriptors;
      if (has_no_ipv6) return;
      throw std::runtime_error(fmt::format("cannot listen on {}: {}",
                                           host_and_port(host.to_string(), port),
                                           explain(error.code().value())));
    }
  }
}

void NodePorts::keep(std::vector<Port> opened) {
  for (Port& port : opened) {
    const int real = port.listener->port();
    const int mapped = port.entrance.owner.empty()
                           ? nodes_.listeners()[port.entrance.listener].advertised_port
                           : 0;
    nodes_.set_port(port.entrance, port.node, mapped == 0 ? real : mapped + port.node - 1);
    owner_.port_opened(real);
    ports_.push_back(std::move(port));
  }
}

void NodePorts::set_listening(int node, bool listening) {
  for (const Port& port : ports_) {
    if (port.node != node) continue;
    try {
      listening ? port.listener->listen() : port.listener->stop_listening();
    } catch (const boost::system::system_error& error) {
      owner_.fail(fmt::format("node {} lost port {}: {}", node, port.listener->port(),
                              explain(error.code().value())));
    }
  }
}

std::vector<int> NodePorts::numbers() const {
  std::vector<int> numbers;
  numbers.reserve(ports_.size());
  for (const Port& port : ports_) numbers.push_back(port.listener->port());
  return numbers;
}

}  // namespace mini_broker
