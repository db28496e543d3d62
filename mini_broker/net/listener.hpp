#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace mini_broker {

// One port of one node. It keeps the port while the node is stopped.
class Listener {
 public:
  using Accepted = std::function<void(boost::asio::ip::tcp::socket)>;
  using Failed = std::function<void(const std::string& reason)>;

  // Throws boost::system::system_error if the address cannot be had.
  Listener(boost::asio::io_context& io, const boost::asio::ip::tcp::endpoint& address,
           Accepted accepted, Failed failed);

  [[nodiscard]] int port() const { return address_.port(); }
  void listen();
  // Connections are refused from now on.
  void stop_listening();

 private:
  void bind();
  void accept();

  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::ip::tcp::endpoint address_;
  Accepted accepted_;
  Failed failed_;
  std::unique_ptr<boost::asio::steady_timer> retry_;
  // Tells the current accept from one that finished just before the port was closed.
  std::uint64_t turn_ = 0;
};

}  // namespace mini_broker
