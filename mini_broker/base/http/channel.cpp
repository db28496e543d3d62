#include "mini_broker/base/http/channel.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

namespace mini_broker::http {
namespace {

[[noreturn]] void throw_tls_error(const SSL* session = nullptr) {
  const int system_error = errno;
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  std::string text = reason != nullptr   ? std::string("TLS: ") + reason
                     : system_error != 0 ? explain(system_error)
                                         : "the server hung up";
  const long verdict = session == nullptr ? X509_V_OK : SSL_get_verify_result(session);
  if (verdict != X509_V_OK) {
    text += std::string(" (") + X509_verify_cert_error_string(verdict) +
            "); SSL_CERT_FILE can name the authority to trust";
  }
  throw std::runtime_error(text);
}

// OpenSSL looks where the system that built it keeps its certificates. The portable program runs
// on other systems too.
void trust_the_system(SSL_CTX* context) {
  if (SSL_CTX_set_default_verify_paths(context) == 0) throw_tls_error();
  if (std::getenv(X509_get_default_cert_file_env()) != nullptr ||
      std::getenv(X509_get_default_cert_dir_env()) != nullptr ||
      ::access(X509_get_default_cert_file(), R_OK) == 0) {
    return;
  }
  // Debian and Arch, Fedora and Red Hat (new and old), SUSE, macOS and Alpine.
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) break;
  }
  ERR_clear_error();
}

}  // namespace

Channel::Channel(const Url& url, std::chrono::milliseconds patience)
    : deadline_(std::chrono::steady_clock::now() + patience) {
  std::string host = url.host;
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  connect(host, url.port);
  deadline_ = std::chrono::steady_clock::now() + patience;
  if (url.tls) start_tls(host);
}

void Channel::connect(const std::string& host, const std::string& port) {
  const auto started = std::chrono::steady_clock::now();
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &first); error != 0)
    throw std::runtime_error(std::string("cannot look up its name: ") + ::gai_strerror(error));
  const std::unique_ptr<addrinfo, FreeWith<::freeaddrinfo>> addresses(first);
  // The lookup cannot be cut short, so it does not count.
  deadline_ += std::chrono::steady_clock::now() - started;

  int error = 0;
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    socket_.reset(open_stream_socket(address->ai_family));
    const bool at_once = socket_.get() >= 0 && ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK) == 0 &&
                         ::connect(socket_.get(), address->ai_addr, address->ai_addrlen) == 0;
    error = at_once ? 0 : errno;
    if (error == EINPROGRESS) {
      wait_for(POLLOUT);
      socklen_t size = sizeof error;
      ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error == 0) return;
  }
  throw std::runtime_error(explain(error));
}

void Channel::start_tls(const std::string& host) {
  const OpenSslHandle<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
  if (!context) throw_tls_error();
  trust_the_system(context.get());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Many servers hang up without notice. HTTP's own framing shows an answer that was cut short.
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  tls_.reset(SSL_new(context.get()));
  if (!tls_ || SSL_set_fd(tls_.get(), socket_.get()) == 0) throw_tls_error();
  const bool is_address =
      X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls_.get()), host.c_str()) == 1;
  if (!is_address && (SSL_set1_host(tls_.get(), host.c_str()) == 0 ||
                      SSL_set_tlsext_host_name(tls_.get(), host.c_str()) == 0)) {
    throw_tls_error();
  }
  ERR_clear_error();
  while (true) {
    errno = 0;
    const int result = SSL_connect(tls_.get());
    if (result == 1) return;
    if (!may_retry(result, POLLIN)) throw_tls_error(tls_.get());
  }
}

void Channel::wait_for(short events) const {
  pollfd waiting{socket_.get(), events, 0};
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    if (left.count() <= 0) throw std::runtime_error("timeout");
    const int ready = ::poll(&waiting, 1, static_cast<int>(std::min<long>(left.count(), 60'000)));
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) throw std::runtime_error(explain(errno));
  }
}

bool Channel::may_retry(long result, short events) {
  if (tls_) {
    const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return false;
    events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
  } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
    return false;
  }
  wait_for(events);
  return true;
}

void Channel::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(bytes.size(), 1 << 20);
    const long sent = tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                           : ::send(socket_.get(), bytes.data(), size, 0);
    if (sent > 0) {
      bytes.remove_prefix(sent);
    } else if (!may_retry(sent, POLLOUT)) {
      ERR_clear_error();
      return;
    }
  }
}

std::size_t Channel::read(std::span<char> into) {
  // A server that never stops sending must not outlast the deadline either.
  if (std::chrono::steady_clock::now() > deadline_) throw std::runtime_error("timeout");
  while (true) {
    const long got = tls_ ? SSL_read(tls_.get(), into.data(), static_cast<int>(into.size()))
                          : ::recv(socket_.get(), into.data(), into.size(), 0);
    if (got > 0) return got;
    if (may_retry(got, POLLIN)) continue;
    if (got == 0) return 0;
    if (tls_) throw_tls_error();
    throw std::runtime_error(explain(errno));
  }
}

}  // namespace mini_broker::http
