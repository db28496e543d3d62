#include "mini_broker/runtime/net/tls_context.hpp"

#include <cerrno>
#include <initializer_list>
#include <system_error>
#include <utility>

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/file.hpp"
#include "mini_broker/runtime/net/addresses.hpp"

namespace mini_broker {
namespace {

using crypto::must;
using Extension = std::pair<int, const char*>;

struct Certified {
  OpenSslHandle<EVP_PKEY, EVP_PKEY_free> key;
  OpenSslHandle<X509, X509_free> certificate;
};

void add_extension(X509* certificate, X509* issuer, Extension extension) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const OpenSslHandle<X509_EXTENSION, X509_EXTENSION_free> made(
      X509V3_EXT_conf_nid(nullptr, &context, extension.first, extension.second));
  must(made && X509_add_ext(certificate, made.get(), -1) == 1, extension.second);
}

// Without an issuer it signs itself. EC keys take a fraction of a millisecond to make.
Certified certify(const char* name, const Certified* issuer,
                  std::initializer_list<Extension> extensions) {
  constexpr long day = 24L * 3600;
  Certified made;
  made.key.reset(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  made.certificate.reset(X509_new());
  must(made.key && made.certificate, "a new key");
  X509* certificate = made.certificate.get();
  const Certified& signer = issuer != nullptr ? *issuer : made;
  const OpenSslHandle<BIGNUM, BN_free> serial(BN_new());
  must(serial && BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
           BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr,
       "a serial number");
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  const auto* common_name = reinterpret_cast<const unsigned char*>(name);
  must(
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(certificate), -day) != nullptr &&
          X509_gmtime_adj(X509_getm_notAfter(certificate), 365 * day) != nullptr &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                     common_name, -1, -1, 0) == 1 &&
          X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get())) == 1 &&
          X509_set_pubkey(certificate, made.key.get()) == 1,
      "a certificate");
  const auto add = [&](Extension extension) {
    add_extension(certificate, signer.certificate.get(), extension);
  };
  add({NID_subject_key_identifier, "hash"});
  add({NID_authority_key_identifier, "keyid:always"});
  add({NID_basic_constraints, issuer == nullptr ? "critical,CA:TRUE" : "critical,CA:FALSE"});
  add({NID_key_usage,
       issuer == nullptr ? "critical,keyCertSign,cRLSign" : "critical,digitalSignature"});
  for (const Extension& extension : extensions) add(extension);
  must(X509_sign(certificate, signer.key.get(), EVP_sha256()) > 0, "signing");
  return made;
}

template <class Write>
std::string pem_text(const Write& write) {
  const OpenSslHandle<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  must(memory && write(memory.get()) == 1, "PEM");
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

std::string certificate_text(const Certified& owner) {
  return pem_text([&](BIO* to) { return PEM_write_bio_X509(to, owner.certificate.get()); });
}

std::string key_text(const Certified& owner) {
  return pem_text([&](BIO* to) {
    return PEM_write_bio_PrivateKey(to, owner.key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

}  // namespace

TlsContext::Folder::Folder(const std::string& given)
    : path_(given.empty() ? temporary_.emplace().path() : std::filesystem::absolute(given)) {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error)
    refuse("cannot make the folder {} for the certificates: {}", path_.string(), error.message());
}

Pem TlsContext::Folder::write(const char* name, std::string text, bool secret) const {
  using Mode = OutputFile::Mode;
  const std::string path = path_ / name;
  write_file(path, text, secret ? Mode::replace_secret : Mode::replace);
  return {std::move(text), path};
}

TlsContext::TlsContext(const std::string& folder, const std::vector<ListenerPlan>& listeners)
    : folder_(folder), context_(SSL_CTX_new(TLS_server_method())) {
  const Certified ca = certify("mini-broker test CA", nullptr, {});
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  bool mutual = false;
  for (const ListenerPlan& listener : listeners) {
    const std::string& host = listener.advertised_host;
    names += fmt::format(",{}:{}", is_ip_address(host) ? "IP" : "DNS", host);
    mutual = mutual || listener.tls == Tls::mutual;
  }
  const Certified node = certify(
      "localhost", &ca, {{NID_ext_key_usage, "serverAuth"}, {NID_subject_alt_name, names.c_str()}});
  must(context_ && SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION) == 1 &&
           SSL_CTX_use_certificate(get(), node.certificate.get()) == 1 &&
           SSL_CTX_use_PrivateKey(get(), node.key.get()) == 1 &&
           SSL_CTX_set_num_tickets(get(), 0) == 1,
       "the TLS settings");
  SSL_CTX_set_options(get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(get(), SSL_SESS_CACHE_OFF);
  certificates_.ca = folder_.write("ca.pem", certificate_text(ca));
  if (!mutual) return;

  const Certified client =
      certify("mini-broker test client", &ca, {{NID_ext_key_usage, "clientAuth"}});
  certificates_.client_certificate = folder_.write("client.pem", certificate_text(client));
  certificates_.client_key = folder_.write("client-key.pem", key_text(client), /*secret=*/true);
  must(X509_STORE_add_cert(SSL_CTX_get_cert_store(get()), ca.certificate.get()) == 1 &&
           SSL_CTX_add_client_CA(get(), ca.certificate.get()) == 1,
       "trusting the CA");
}

}  // namespace mini_broker
