#include "mini_broker/analysis/trace/collector.hpp"

#include <openssl/err.h>
#include <openssl/http.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <future>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/base/openssl_handle.hpp"
#include "mini_broker/base/signals.hpp"
#include "mini_broker/base/text.hpp"

// OpenSSL's HTTP client is linked already, and costs no time to compile.
namespace mini_broker {
namespace {

// For the connection and then for the answer, by a clock that counts whole seconds.
constexpr int collector_patience_s = 3;

void free_openssl_text(char* text) { OPENSSL_free(text); }
void free_header_list(STACK_OF(CONF_VALUE) * list) {
  sk_CONF_VALUE_pop_free(list, X509V3_conf_free);
}

using BioChain = OpenSslHandle<BIO, BIO_free_all>;
using HeaderList = OpenSslHandle<STACK_OF(CONF_VALUE), free_header_list>;

// The oldest error in OpenSSL's queue is the cause of the others.
[[noreturn]] void throw_collector_error() {
  const char* data = "";
  const unsigned long code = ERR_peek_error_data(&data, nullptr);
  const char* reason = ERR_reason_error_string(code);
  std::string text = reason == nullptr ? "it gave no answer" : reason;
  if (ERR_SYSTEM_ERROR(code)) {
    text = std::generic_category().message(ERR_GET_REASON(code));
  } else if (code != 0 && *data != '\0') {
    text += fmt::format(" ({})", data);
  }
  throw std::runtime_error(text);
}

struct CollectorAddress {
  bool tls = false;
  std::string host;
  std::string port;
  std::string path;
};

CollectorAddress parse_endpoint(const std::string& endpoint) {
  int tls = 0;
  char* parts[4] = {};
  auto& [user, host, port, path] = parts;
  const bool has_scheme = endpoint.starts_with("http://") || endpoint.starts_with("https://");
  if (!has_scheme || printable(endpoint) != endpoint || endpoint.find(' ') != std::string::npos ||
      OSSL_HTTP_parse_url(endpoint.c_str(), &tls, &user, &host, &port, nullptr, &path, nullptr,
                          nullptr) == 0) {
    throw std::runtime_error("it is not an address such as http://localhost:4318");
  }
  const auto take = [](char* text) -> std::string {
    return OpenSslHandle<char, free_openssl_text>(text).get();
  };
  CollectorAddress address{tls != 0, take(host), take(port), take(path)};
  if (!take(user).empty()) throw std::runtime_error("give credentials as a header");
  if (address.path == "/") address.path = "/v1/traces";
  return address;
}

HeaderList header_list(const CollectorAddress& address, std::string_view text) {
  HeaderList list(sk_CONF_VALUE_new_null());
  const auto add = [&](const std::string& name, const std::string& value) {
    auto* stack = list.get();
    if (X509V3_add_value(name.c_str(), value.c_str(), &stack) == 0) throw_collector_error();
  };
  add("Host", address.host + ':' + address.port);
  while (!text.empty()) {
    const std::string header(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(header.size() + 1, text.size()));
    const std::size_t equals = header.find('=');
    // The message leaves the header out, because it is likely to be a secret.
    if (equals == 0 || equals == std::string::npos || header.find_first_of(" :") < equals ||
        printable(header) != header) {
      throw std::runtime_error("the headers are not of the form name=value,name=value");
    }
    add(header.substr(0, equals), header.substr(equals + 1));
  }
  return list;
}

// Left to connect by itself, the HTTP client retries a refusal until its time is up.
BioChain connect_to_collector(const CollectorAddress& address) {
  BioChain socket(BIO_new_connect((address.host + ':' + address.port).c_str()));
  if (!socket) throw_collector_error();
  BIO_set_nbio(socket.get(), 1);
  const std::time_t deadline = std::time(nullptr) + collector_patience_s;
  while (true) {
    const bool connected = BIO_do_connect(socket.get()) > 0;
    // Each address that it tries has a new descriptor.
    secluded(static_cast<int>(BIO_get_fd(socket.get(), nullptr)));
    if (connected) break;
    if (BIO_should_retry(socket.get()) == 0 || BIO_wait(socket.get(), deadline, 1) <= 0)
      throw_collector_error();
  }
  ERR_clear_error();
  if (!address.tls) return socket;

  const OpenSslHandle<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
  if (!context || SSL_CTX_set_default_verify_paths(context.get()) == 0) throw_collector_error();
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  BioChain secure(BIO_new_ssl(context.get(), 1));
  SSL* session = nullptr;
  if (!secure || BIO_get_ssl(secure.get(), &session) <= 0 ||
      SSL_set1_host(session, address.host.c_str()) == 0 ||
      SSL_set_tlsext_host_name(session, address.host.c_str()) == 0) {
    throw_collector_error();
  }
  BIO_push(secure.get(), socket.release());
  return secure;
}

void post_to_collector(const CollectorAddress& address, const HeaderList& headers,
                       const std::string& request) {
  const BioChain connection = connect_to_collector(address);
  const BioChain body(BIO_new_mem_buf(request.data(), static_cast<int>(request.size())));
  const OpenSslHandle<BIO, BIO_free> answer(OSSL_HTTP_transfer(
      nullptr, address.host.c_str(), address.port.c_str(), address.path.c_str(), /*use_ssl=*/0,
      /*proxy=*/nullptr, /*no_proxy=*/nullptr, connection.get(), /*rbio=*/nullptr,
      /*bio_update_fn=*/nullptr, /*arg=*/nullptr, /*buf_size=*/0, headers.get(), "application/json",
      body.get(), /*expected_content_type=*/nullptr, /*expect_asn1=*/0,
      OSSL_HTTP_DEFAULT_MAX_RESP_LEN, collector_patience_s, /*keep_alive=*/0));
  if (!answer) throw_collector_error();
}

}  // namespace

void send_to_collector(const std::vector<std::string>& requests,
                       const TraceDestination& destination) {
  // On a thread of its own, so that neither SIGPIPE nor OpenSSL's errors reach the caller's.
  const auto send = [&] {
    const CollectorAddress address = parse_endpoint(destination.endpoint);
    const HeaderList headers = header_list(address, destination.headers);
    for (const std::string& request : requests) post_to_collector(address, headers, request);
  };
  without_signals([&] { return std::async(std::launch::async, send); }).get();
}

}  // namespace mini_broker
