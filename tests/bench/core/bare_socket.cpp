#include "tests/bench/core/bare_socket.hpp"

#include <netinet/tcp.h>

#include <fmt/format.h>

#include "tests/wire/raw_socket.hpp"

namespace bench {

BareSocket::BareSocket(Shape shape)
    : teacher_(std::move(shape)), listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int on = 1;
  if (::setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      ::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), 1) != 0 ||
      ::getsockname(listener_.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "listen");
  }
  bootstrap = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::jthread([this] { serve(); });
}

void BareSocket::serve() const {
  using mini_broker::protocol::Bytes;
  const mini_broker::Descriptor client(::accept(listener_.get(), nullptr, nullptr));
  support::RawSocket teacher(teacher_.bootstrap);
  std::vector<Bytes> kept;
  // By the length of the request.
  std::map<std::uint32_t, std::string> replies;
  for (std::uint32_t prefix = 0; ::recv(client.get(), &prefix, 4, MSG_WAITALL) == 4;) {
    Bytes request = Bytes::allocate(ntohl(prefix));
    request.prepare_pages(0, request.size());
    ::recv(client.get(), request.mutable_data(), request.size(), MSG_WAITALL);
    std::string& reply = replies[prefix];
    if (reply.empty()) {
      teacher.send(std::string(reinterpret_cast<const char*>(&prefix), 4).append(request.view()));
      reply = teacher.receive(4);
      reply += teacher.receive(ntohl(*reinterpret_cast<const std::uint32_t*>(reply.data())));
    }
    ::send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    // The low byte of the API key is 0 for Produce.
    if (request.view()[1] == 0) kept.push_back(std::move(request));
  }
}

}  // namespace bench
