#include "mini_broker/http/server.hpp"

#include <cstdint>
#include <stdexcept>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "mini_broker/http/connection.hpp"
#include "mini_broker/net/listener.hpp"

namespace mini_broker::http {

using boost::asio::ip::tcp;

class Server::Loop {
 public:
  Loop(Site site, int port)
      : site_(std::move(site)),
        listener_(
            *io_, {boost::asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)},
            [this](tcp::socket socket) { serve_connection(io_, std::move(socket), site_); },
            site_.failed) {
    listener_.listen();
    thread_ = std::thread([this] { io_->run(); });
  }

  ~Loop() {
    io_->stop();
    thread_.join();
  }

  [[nodiscard]] int port() const { return listener_.port(); }

 private:
  Site site_;
  std::shared_ptr<boost::asio::io_context> io_ = std::make_shared<boost::asio::io_context>();
  Listener listener_;
  std::thread thread_;
};

Server::Server(Site site, int port) {
  try {
    loop_ = std::make_unique<Loop>(std::move(site), port);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen for HTTP on 127.0.0.1:{}: {}", port, error.code().message()));
  }
}

Server::~Server() = default;

std::string Server::url() const { return fmt::format("http://127.0.0.1:{}", loop_->port()); }

}  // namespace mini_broker::http
