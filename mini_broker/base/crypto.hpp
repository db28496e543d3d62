#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// OpenSSL's primitives over strings. `digest` is OpenSSL's name, such as "SHA256".
namespace mini_broker::crypto {

// Throws std::runtime_error, with OpenSSL's reason, unless the call succeeded.
void must(bool succeeded, std::string_view what);
// Takes OpenSSL's oldest error on this thread, and clears the rest.
std::string take_error();

std::string random_bytes(std::size_t count);
std::string hash(const char* digest, std::string_view data);
std::string hmac(const char* digest, std::string_view key, std::string_view data);
std::string pbkdf2(const char* digest, std::string_view password, std::string_view salt,
                   int iterations);
// Takes as long wherever the two differ.
bool same_secret(std::string_view left, std::string_view right);

}  // namespace mini_broker::crypto
