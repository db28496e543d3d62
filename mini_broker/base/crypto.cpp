#include "mini_broker/base/crypto.hpp"

#include <stdexcept>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

namespace mini_broker::crypto {
namespace {

// NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast)
const unsigned char* in(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* out(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
// NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)

std::string room_for(const char* digest) {
  const int size = EVP_MD_get_size(EVP_get_digestbyname(digest));
  must(size > 0, digest);
  std::string room(static_cast<std::size_t>(size), '\0');
  return room;
}

}  // namespace

std::string take_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason == nullptr ? "OpenSSL gives no reason" : reason;
}

void must(bool succeeded, std::string_view what) {
  if (!succeeded)
    throw std::runtime_error(fmt::format("OpenSSL failed at {}: {}", what, take_error()));
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  must(RAND_bytes(out(bytes), static_cast<int>(count)) == 1, "random bytes");
  return bytes;
}

std::string hash(const char* digest, std::string_view data) {
  std::string result = room_for(digest);
  must(EVP_Q_digest(nullptr, digest, nullptr, data.data(), data.size(), out(result), nullptr) == 1,
       digest);
  return result;
}

std::string hmac(const char* digest, std::string_view key, std::string_view data) {
  std::string result = room_for(digest);
  must(EVP_Q_mac(nullptr, "HMAC", nullptr, digest, nullptr, key.data(), key.size(), in(data),
                 data.size(), out(result), result.size(), nullptr) != nullptr,
       "HMAC");
  return result;
}

std::string pbkdf2(const char* digest, std::string_view password, std::string_view salt,
                   int iterations) {
  std::string result = room_for(digest);
  must(PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), in(salt),
                         static_cast<int>(salt.size()), iterations, EVP_get_digestbyname(digest),
                         static_cast<int>(result.size()), out(result)) == 1,
       "PBKDF2");
  return result;
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace mini_broker::crypto
