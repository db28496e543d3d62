#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "mini_broker/base/descriptor.hpp"
#include "protocol/client/client_codec.hpp"

namespace support {

// A blocking connection to the first address of a bootstrap list.
class RawSocket {
 public:
  explicit RawSocket(const std::string& bootstrap)
      : socket_(mini_broker::open_stream_socket(AF_INET)) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port =
        htons(static_cast<std::uint16_t>(std::stoi(bootstrap.substr(bootstrap.find(':') + 1))));
    if (::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::generic_category(), "connect");
    }
  }

  void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0) throw std::system_error(errno, std::generic_category(), "send");
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
  }
  void finish_sending() { ::shutdown(socket_.get(), SHUT_WR); }

  // Fewer bytes if the other side closes.
  std::string receive(std::size_t count) {
    std::string bytes(count, '\0');
    const ssize_t received = ::recv(socket_.get(), bytes.data(), count, MSG_WAITALL);
    bytes.resize(received < 0 ? 0 : static_cast<std::size_t>(received));
    return bytes;
  }

  template <class Request>
  void send(const Request& request, std::int16_t version) {
    send(mini_broker::protocol::write_request(request, version, 1, "raw").view());
  }

  template <class Request>
  typename Request::Response receive(std::int16_t version) {
    std::size_t length = 0;
    for (const char byte : receive(4)) length = length << 8U | static_cast<unsigned char>(byte);
    if (length == 0) throw std::runtime_error("the connection closed");
    return mini_broker::protocol::read_response<Request>(
        mini_broker::protocol::Bytes(receive(length)), version);
  }

  template <class Request>
  typename Request::Response call(const Request& request, std::int16_t version) {
    send(request, version);
    return receive<Request>(version);
  }

 private:
  mini_broker::Descriptor socket_;
};

}  // namespace support
