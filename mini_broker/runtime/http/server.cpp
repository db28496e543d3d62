#include "mini_broker/runtime/http/server.hpp"

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

#include "mini_broker/base/address.hpp"
#include "mini_broker/runtime/http/connection.hpp"
#include "mini_broker/runtime/net/addresses.hpp"
#include "mini_broker/runtime/net/io_thread.hpp"
#include "mini_broker/runtime/net/listener.hpp"

namespace mini_broker::http {

using boost::asio::ip::tcp;

namespace {

std::string out_of_descriptors(const Site& site) {
  const Response refusal = site.refusal(503, "the process is out of file descriptors");
  return fmt::format(
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n{}",
      refusal.content_type, refusal.body.size(), refusal.body);
}

}  // namespace

class Server::Loop {
 public:
  Loop(Site site, int port)
      : site_(std::move(site)),
        listener_(
            *io_,
            {boost::asio::ip::make_address(site_.access.address), static_cast<std::uint16_t>(port)},
            [this](tcp::socket socket) { serve_connection(io_, std::move(socket), site_, seat_); },
            site_.failed, out_of_descriptors(site_)) {
    listener_.listen();
    thread_.emplace(*io_, [this](const std::exception& error) {
      site_.failed(fmt::format("dropped an HTTP connection: {}", error.what()));
    });
  }

  [[nodiscard]] std::string url() const {
    return "http://" + host_and_port(reachable_address(site_.access.address), listener_.port());
  }
  [[nodiscard]] int port() const { return listener_.port(); }
  [[nodiscard]] int thread() const { return thread_->system_id(); }
  [[nodiscard]] Poster poster() const {
    return [weak_io = std::weak_ptr(io_)](std::function<void()> task) {
      if (const auto io = weak_io.lock()) boost::asio::post(*io, std::move(task));
    };
  }

 private:
  Site site_;
  std::shared_ptr<const void> seat_ = std::make_shared<bool>();
  std::shared_ptr<boost::asio::io_context> io_ = std::make_shared<boost::asio::io_context>();
  Listener listener_;
  std::optional<IoThread> thread_;
};

Server::Server(Site site, int port) {
  const std::string address = host_and_port(site.access.address, port);
  try {
    loop_ = std::make_unique<Loop>(std::move(site), port);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen for HTTP on {}: {}", address, explain(error.code().value())));
  }
}

Server::~Server() = default;

std::string Server::url() const { return loop_->url(); }

int Server::port() const { return loop_->port(); }

int Server::thread() const { return loop_->thread(); }

Server::Poster Server::poster() const { return loop_->poster(); }

}  // namespace mini_broker::http
