#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace mini_broker::protocol {

// Compilers turn these loops into one load or store and a byte swap.
template <class Integer>
Integer load_big_endian(const char* from) {
  std::make_unsigned_t<Integer> value = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < sizeof(Integer); ++i) value = value << 8 | static_cast<uint8_t>(from[i]);
  return static_cast<Integer>(value);
}

template <class Integer>
void store_big_endian(char* to, Integer value) {
#pragma GCC unroll 8
  for (size_t i = 0; i < sizeof(Integer); ++i) {
    to[i] = static_cast<char>(value >> 8 * (sizeof(Integer) - 1 - i));
  }
}

}  // namespace mini_broker::protocol
