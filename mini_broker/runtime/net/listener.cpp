#include "mini_broker/runtime/net/listener.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include <fmt/format.h>

namespace mini_broker {
namespace {

int open_spare() { return ::open("/dev/null", O_RDONLY | O_CLOEXEC); }

// Asio's own calls leave a socket open on exec, so it is given ours.
template <class Socket>
void hand_over(Descriptor& descriptor, Socket& socket, const boost::asio::ip::tcp& protocol) {
  socket.assign(protocol, descriptor.get());
  descriptor.release();
}

}  // namespace

using boost::asio::ip::tcp;

Listener::Listener(boost::asio::io_context& io, const tcp::endpoint& address, Accepted accepted,
                   Failed failed, std::string apology)
    : acceptor_(io),
      address_(address),
      accepted_(std::move(accepted)),
      failed_(std::move(failed)),
      apology_(std::move(apology)),
      spare_(apology_.empty() ? -1 : open_spare()) {
  bind();
  address_ = acceptor_.local_endpoint();
}

void Listener::bind() {
  Descriptor socket(open_stream_socket(address_.protocol().family()));
  if (socket.get() < 0) throw boost::system::system_error(errno, boost::system::system_category());
  hand_over(socket, acceptor_, address_.protocol());
  acceptor_.set_option(tcp::acceptor::reuse_address(true));
  acceptor_.bind(address_);
}

void Listener::listen() {
  acceptor_.non_blocking(true);
  acceptor_.listen();
  listening_ = std::make_shared<bool>();
  await_client();
}

void Listener::stop_listening() {
  listening_.reset();
  // A child that is being started has a copy until it calls exec, and that would keep the port.
  ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
  acceptor_.close();
  bind();
}

void Listener::await_client() {
  acceptor_.async_wait(tcp::acceptor::wait_read,
                       [this, listening = std::weak_ptr(listening_)](boost::system::error_code) {
                         if (!listening.expired()) accept();
                       });
}

void Listener::accept() {
  Descriptor client(accept_socket(acceptor_.native_handle()));
  const int error = client.get() < 0 ? errno : 0;
  const bool is_passing = error == EAGAIN || error == EINTR || error == ECONNABORTED;
  if (error != 0 && !is_passing) return pause_after(error);
  await_client();
  if (error != 0) return;
  tcp::socket socket(acceptor_.get_executor());
  hand_over(client, socket, address_.protocol());
  accepted_(std::move(socket));
}

// Out of descriptors, most likely. Trying again at once would spin.
void Listener::pause_after(int error) {
  const bool is_first = !retry_;
  if (is_first) retry_ = std::make_unique<boost::asio::steady_timer>(acceptor_.get_executor());
  retry_->expires_after(std::chrono::milliseconds{turn_client_away() ? 0 : 100});
  retry_->async_wait([this, listening = std::weak_ptr(listening_)](boost::system::error_code) {
    if (!listening.expired()) await_client();
  });
  if (is_first)
    failed_(fmt::format("cannot accept connections on port {}: {}", port(), explain(error)));
}

bool Listener::turn_client_away() {
  if (apology_.empty()) return false;
  spare_.reset(-1);
  Descriptor client(accept_socket(acceptor_.native_handle()));
  const bool told =
      client.get() >= 0 && ::write(client.get(), apology_.data(), apology_.size()) > 0;
  client.reset(-1);
  spare_.reset(open_spare());
  return told;
}

}  // namespace mini_broker
