#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "protocol/decode_error.hpp"

namespace mini_broker::protocol {

// The values are those of a batch's attributes.
enum class Compression { none, gzip, snappy, lz4, zstd };

// As in a producer's compression.type.
std::string_view name_of(Compression compression);

// The most that the records of one batch may expand to.
inline constexpr size_t max_decompressed_bytes = size_t{256} << 20;

class DecompressionLimitError : public DecodeError {
 public:
  using DecodeError::DecodeError;
};

// In the framing that Kafka writes: xerial for snappy, and a frame of independent blocks for lz4.
std::string compress(Compression compression, std::string_view plain);

// Snappy may be raw or xerial. Throws DecodeError, or DecompressionLimitError past `limit` bytes.
std::string decompress(Compression compression, std::string_view packed,
                       size_t limit = max_decompressed_bytes);

}  // namespace mini_broker::protocol
