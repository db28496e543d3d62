#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <openssl/ssl.h>

#include "mini_broker/base/openssl_handle.hpp"
#include "protocol/bytes.hpp"

namespace mini_broker {

// The server's side of one TLS connection, between buffers. It never touches a socket.
class TlsStream {
 public:
  TlsStream(SSL_CTX* context, bool needs_certificate);

  // Where to put what arrives next.
  std::span<char> space() { return arriving_; }
  void arrived(std::size_t count);
  // Carries the handshake on, and decrypts what it can. Returns how much that is. Throws
  // FrameError with what the client did wrong.
  std::size_t decrypt(std::span<char> into);

  void encrypt(const std::vector<protocol::Bytes>& chunks);
  void close();
  // What has to go to the client by now.
  protocol::Bytes take_output();

 private:
  OpenSslHandle<SSL, SSL_free> ssl_;
  std::array<char, std::size_t{64} * 1024> arriving_{};
  bool heard_ = false;
  bool plaintext_ = false;
};

}  // namespace mini_broker
