#pragma once

#include <cstdint>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/decode_error.hpp"
#include "protocol/error_code.hpp"

namespace mini_broker::protocol {

// Pairs of hex digits and 'quoted text', with spaces anywhere between them.
inline Bytes wire(std::string_view spelling) {
  std::string bytes;
  for (size_t at = 0; at < spelling.size(); ++at) {
    if (spelling[at] == '\'') {
      while (spelling[++at] != '\'') bytes += spelling[at];
    } else if (spelling[at] != ' ') {
      bytes += static_cast<char>(std::stoi(std::string{spelling.substr(at++, 2)}, nullptr, 16));
    }
  }
  return Bytes{std::move(bytes)};
}

inline Bytes joined(const std::vector<Bytes>& chunks) {
  std::string bytes;
  for (const Bytes& chunk : chunks) bytes += chunk.view();
  return Bytes{std::move(bytes)};
}

inline Bytes without_prefix(const Bytes& frame) { return frame.slice(4, frame.size() - 4); }

// In an allocation of its own, so that a sanitizer sees a read past the end.
inline Bytes first_bytes(const Bytes& bytes, size_t size) {
  Bytes copy = Bytes::allocate(size);
  bytes.view().copy(copy.mutable_data(), size);
  return copy;
}

// Overwrites a few bytes, favouring the values that make lengths null, huge or endless.
inline Bytes mutated(const Bytes& bytes, std::mt19937_64& random, size_t from = 0) {
  constexpr uint8_t edges[] = {0x00, 0x01, 0x7f, 0x80, 0xff};
  Bytes copy = first_bytes(bytes, bytes.size());
  for (auto changes = 1 + random() % 3; changes > 0 && copy.size() > from; --changes) {
    const auto value = random() % 2 == 0 ? edges[random() % sizeof edges] : random();
    copy.mutable_data()[from + random() % (copy.size() - from)] = static_cast<char>(value);
  }
  return copy;
}

// The message of the DecodeError that `decode` throws, or "accepted".
std::string decode_failure(auto decode) {
  try {
    decode();
    return "accepted";
  } catch (const DecodeError& error) {
    return error.what();
  }
}

inline void PrintTo(const Bytes& bytes, std::ostream* out) {
  constexpr char digits[] = "0123456789abcdef";
  for (const unsigned char byte : bytes.view()) *out << digits[byte >> 4] << digits[byte & 15];
}

inline void PrintTo(ErrorCode error, std::ostream* out) { *out << name_of(error); }

}  // namespace mini_broker::protocol
