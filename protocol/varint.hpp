#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

namespace mini_broker::protocol {

// Seven bits a byte, lowest first. The top bit says that more follow.
inline void append_unsigned_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

// Advances `at`. False if the number runs past `end` or is longer than its type allows.
// Forced inline, because a call keeps `at` in memory, and checking a batch is mostly this.
template <class Unsigned>
[[gnu::always_inline]] inline bool parse_unsigned_varint(const char*& at, const char* end,
                                                         Unsigned& value) {
  value = 0;
  for (unsigned shift = 0; shift < 8 * sizeof(Unsigned) && at != end; shift += 7) {
    const auto byte = static_cast<uint8_t>(*at++);
    value |= static_cast<Unsigned>(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

// Signed varints are zigzagged, so that small negative numbers stay short.
inline void append_varint(std::string& out, int64_t value) {
  append_unsigned_varint(out,
                         static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
}

template <class Signed>
[[gnu::always_inline]] inline bool parse_varint(const char*& at, const char* end, Signed& value) {
  std::make_unsigned_t<Signed> zigzag = 0;
  const bool parsed = parse_unsigned_varint(at, end, zigzag);
  value = static_cast<Signed>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  return parsed;
}

}  // namespace mini_broker::protocol
