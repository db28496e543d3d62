// Debian has no static ISA-L, so the portable program brings the one function that we call.
#include <cstdint>
#include <cstring>

#include <isa-l/crc.h>
#include <nmmintrin.h>

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is ISA-L's.
[[gnu::target("sse4.2")]] unsigned int crc32_iscsi(unsigned char* buffer, int len,
                                                   unsigned int init_crc) {
  std::uint64_t crc = init_crc;
  for (; len >= 8; len -= 8, buffer += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, buffer, sizeof word);
    crc = _mm_crc32_u64(crc, word);
  }
  for (; len > 0; --len, ++buffer) crc = _mm_crc32_u8(static_cast<unsigned int>(crc), *buffer);
  return static_cast<unsigned int>(crc);
}
