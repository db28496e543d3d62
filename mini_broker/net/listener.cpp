#include "mini_broker/net/listener.hpp"

#include <fcntl.h>

#include <fmt/format.h>

namespace mini_broker {
namespace {

// A child of the test process must not keep our sockets open.
void close_on_exec(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace

using boost::asio::ip::tcp;

Listener::Listener(boost::asio::io_context& io, const tcp::endpoint& address, Accepted accepted,
                   Failed failed)
    : acceptor_(io), address_(address), accepted_(std::move(accepted)), failed_(std::move(failed)) {
  bind();
  address_ = acceptor_.local_endpoint();
}

void Listener::bind() {
  acceptor_.open(address_.protocol());
  close_on_exec(acceptor_.native_handle());
  acceptor_.set_option(tcp::acceptor::reuse_address(true));
  acceptor_.bind(address_);
}

void Listener::listen() {
  acceptor_.listen();
  accept();
}

void Listener::stop_listening() {
  ++turn_;
  acceptor_.close();
  bind();
}

void Listener::accept() {
  acceptor_.async_accept(
      [this, turn = ++turn_](boost::system::error_code error, tcp::socket socket) {
        if (turn != turn_ || error == boost::asio::error::operation_aborted) return;
        if (!error) {
          close_on_exec(socket.native_handle());
          accept();
          return accepted_(std::move(socket));
        }
        // Out of descriptors, most likely. Trying again at once would spin.
        if (!retry_) {
          failed_(fmt::format("cannot accept connections on port {}: {}", port(), error.message()));
          retry_ = std::make_unique<boost::asio::steady_timer>(acceptor_.get_executor());
        }
        retry_->expires_after(std::chrono::milliseconds{100});
        retry_->async_wait([this, turn](boost::system::error_code) {
          if (turn == turn_) accept();
        });
      });
}

}  // namespace mini_broker
