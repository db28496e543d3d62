#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "mini_broker/core/topology/nodes.hpp"
#include "mini_broker/runtime/net/listener.hpp"

namespace mini_broker {

// The Kafka ports of all nodes. It lives on the I/O thread.
class NodePorts {
 public:
  class Owner {
   public:
    virtual void accept(const Entrance& entrance, int node,
                        boost::asio::ip::tcp::socket socket) = 0;
    virtual void port_opened(int port) = 0;
    // Not called while ports are being opened.
    virtual void fail(const std::string& reason) = 0;

   protected:
    ~Owner() = default;
  };

  NodePorts(Owner& owner, boost::asio::io_context& io, Nodes& nodes, const ClusterOptions& options)
      : owner_(owner), io_(io), nodes_(nodes), options_(options) {}

  // These two need the broker locked. They open all their ports and tell `nodes` of them, or open
  // none and throw std::runtime_error.
  void open_entrance(const Entrance& entrance);
  // In place of those that it has. With `anywhere`, fixed ports give way to free ones.
  void open_node(int node, bool anywhere);
  // This one needs the lock too.
  void close_entrance(const Entrance& entrance);
  // Whether the ports take so many descriptors that unused ones should make room.
  [[nodiscard]] bool are_many() const;

  void set_listening(int node, bool listening);
  [[nodiscard]] std::vector<int> numbers() const;

 private:
  struct Port {
    Entrance entrance;
    int node;
    std::unique_ptr<Listener> listener;
  };

  void open(std::vector<Port>& opened, const Entrance& entrance, int node, bool anywhere,
            bool listens);
  void keep(std::vector<Port> opened);

  Owner& owner_;
  boost::asio::io_context& io_;
  Nodes& nodes_;
  const ClusterOptions& options_;
  std::vector<Port> ports_;
  // The latest that nodes have left. They stay bound, so that nobody else gets their clients.
  std::deque<std::unique_ptr<Listener>> former_;
};

}  // namespace mini_broker
