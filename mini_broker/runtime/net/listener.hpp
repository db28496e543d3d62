#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <string>

#include "mini_broker/base/descriptor.hpp"

namespace mini_broker {

// One port of one node. It keeps the port while the node is stopped.
class Listener {
 public:
  using Accepted = std::function<void(boost::asio::ip::tcp::socket)>;
  // Hears the first time that a connection cannot be accepted.
  using Failed = std::function<void(const std::string& reason)>;

  // While the process is out of descriptors, clients wait. With an `apology`, they are sent that
  // and disconnected. Throws boost::system::system_error if the address cannot be had.
  Listener(boost::asio::io_context& io, const boost::asio::ip::tcp::endpoint& address,
           Accepted accepted, Failed failed, std::string apology = {});

  [[nodiscard]] int port() const { return address_.port(); }
  void listen();
  // Connections are refused from now on.
  void stop_listening();

 private:
  void bind();
  void await_client();
  void accept();
  void pause_after(int error);
  bool turn_client_away();

  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::ip::tcp::endpoint address_;
  Accepted accepted_;
  Failed failed_;
  std::string apology_;
  // Given up for a moment, to accept a client that gets the apology.
  Descriptor spare_;
  std::unique_ptr<boost::asio::steady_timer> retry_;
  // Lives while the port listens. A handler may run after that, or after this object is gone.
  std::shared_ptr<bool> listening_;
};

}  // namespace mini_broker
