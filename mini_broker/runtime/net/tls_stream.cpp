#include "mini_broker/runtime/net/tls_stream.hpp"

#include <string>
#include <utility>

#include <fmt/format.h>
#include <openssl/err.h>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/runtime/net/frame_reader.hpp"

namespace mini_broker {
namespace {

std::string tls_fault(const SSL* ssl) {
  const int reason = ERR_GET_REASON(ERR_peek_error());
  const std::string error = crypto::take_error();
  if (reason == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE)
    return "it showed no client certificate, but this cluster needs one";
  if (reason == SSL_R_CERTIFICATE_VERIFY_FAILED) {
    return fmt::format(
        "its client certificate was refused ({}); it needs one from this cluster's CA",
        X509_verify_cert_error_string(SSL_get_verify_result(ssl)));
  }
  if (reason == SSL_R_TLSV1_ALERT_UNKNOWN_CA || reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE ||
      reason == SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN) {
    return fmt::format(
        "it does not trust this cluster's certificate ({}); it needs this cluster's CA", error);
  }
  return fmt::format("its TLS {} failed: {}",
                     SSL_is_init_finished(ssl) == 1 ? "connection" : "handshake", error);
}

}  // namespace

TlsStream::TlsStream(SSL_CTX* context, bool needs_certificate) : ssl_(SSL_new(context)) {
  crypto::must(ssl_ != nullptr, "a new connection");
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (needs_certificate)
    SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_set_accept_state(ssl_.get());
}

void TlsStream::arrived(std::size_t count) {
  constexpr char handshake_record = 0x16;
  if (!std::exchange(heard_, true)) plaintext_ = arriving_.front() != handshake_record;
  crypto::must(BIO_write(SSL_get_rbio(ssl_.get()), arriving_.data(), static_cast<int>(count)) > 0,
               "buffering");
}

std::size_t TlsStream::decrypt(std::span<char> into) {
  if (plaintext_) throw FrameError("it sent plaintext, but this port needs TLS");
  std::size_t count = 0;
  ERR_clear_error();
  if (SSL_read_ex(ssl_.get(), into.data(), into.size(), &count) == 1) return count;
  const int error = SSL_get_error(ssl_.get(), 0);
  if (error == SSL_ERROR_WANT_READ) return 0;
  // An orderly end is no fault.
  throw FrameError(error == SSL_ERROR_ZERO_RETURN ? "" : tls_fault(ssl_.get()));
}

void TlsStream::encrypt(const std::vector<protocol::Bytes>& chunks) {
  // Joined, or each small chunk would be a record of its own.
  std::string plain;
  for (const protocol::Bytes& chunk : chunks) plain += chunk.view();
  std::size_t written = 0;
  crypto::must(SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &written) == 1, "encrypting");
}

void TlsStream::close() {
  if (SSL_is_init_finished(ssl_.get()) == 1) SSL_shutdown(ssl_.get());
}

protocol::Bytes TlsStream::take_output() {
  BIO* output = SSL_get_wbio(ssl_.get());
  const std::size_t size = BIO_ctrl_pending(output);
  if (size == 0) return {};
  protocol::Bytes bytes = protocol::Bytes::allocate(size);
  BIO_read(output, bytes.mutable_data(), static_cast<int>(size));
  return bytes;
}

}  // namespace mini_broker
