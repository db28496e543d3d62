#pragma once

#include <openssl/ssl.h>

#include <chrono>
#include <cstddef>
#include <span>
#include <string_view>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/base/http/url.hpp"
#include "mini_broker/base/openssl_handle.hpp"

namespace mini_broker::http {

// A connection to a server, with TLS if the address asks for it. Failures and timeouts throw
// std::runtime_error. The thread must have SIGPIPE blocked.
class Channel {
 public:
  // `patience` is the time to connect, and then once more the time for all that follows.
  Channel(const Url& url, std::chrono::milliseconds patience);

  // Stops early if the server has hung up, which may still have left an answer.
  void write(std::string_view bytes);
  // 0 at the end.
  std::size_t read(std::span<char> into);

 private:
  void connect(const std::string& host, const std::string& port);
  void start_tls(const std::string& host);
  void wait_for(short events) const;
  // After a call that moved nothing: waits and returns true if it should be made again.
  bool may_retry(long result, short events);

  std::chrono::steady_clock::time_point deadline_;
  Descriptor socket_;
  OpenSslHandle<SSL, SSL_free> tls_;
};

}  // namespace mini_broker::http
