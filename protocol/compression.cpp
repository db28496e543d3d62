#include "protocol/compression.hpp"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <stdexcept>

#include "protocol/big_endian.hpp"

namespace mini_broker::protocol {
namespace {

constexpr int gzip_window_bits = 15 + 16;  // The 16 asks zlib for gzip's framing.

// Eight bytes of magic, then the format's version and the oldest version that can read it.
constexpr std::string_view xerial_header{"\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16};
constexpr size_t xerial_magic_size = 8;
constexpr size_t xerial_block_size = 32 * 1024;
// Snappy's densest element spends 3 bytes on a copy of 64.
constexpr size_t max_snappy_ratio = 22;

[[noreturn]] void fail_to_decompress(Compression compression, const char* cause) {
  throw DecodeError(std::string{name_of(compression)} + " data is malformed: " + cause);
}

void check_expansion(size_t size, size_t limit) {
  if (size <= limit) return;
  throw DecompressionLimitError("records expand to more than " + std::to_string(limit) + " bytes");
}

// What one call of a streaming decoder did.
struct DecoderStep {
  size_t consumed;
  size_t produced;
  bool frame_ended;
};

// Runs `step(input, output, room)` until the input ends with a frame. Memory follows what the
// decoder really produces, never a size that the data claims.
template <class Step>
std::string drain_decoder(Compression compression, std::string_view packed, size_t limit,
                          Step step) {
  std::string plain;
  size_t size = 0;
  while (true) {
    if (size == plain.size()) {
      plain.resize(std::min(std::max(2 * size, 4 * packed.size() + 256), limit + 1));
    }
    const DecoderStep done = step(packed, plain.data() + size, plain.size() - size);
    packed.remove_prefix(done.consumed);
    size += done.produced;
    check_expansion(size, limit);
    if (done.frame_ended && packed.empty()) break;
    if (done.consumed == 0 && done.produced == 0) fail_to_decompress(compression, "truncated");
  }
  plain.resize(size);
  return plain;
}

void point_zlib_at(z_stream& stream, std::string_view input, char* output, size_t room) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output);
  stream.avail_out = static_cast<uInt>(room);
}

std::string compress_gzip(std::string_view plain) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup{&stream, deflateEnd};
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  point_zlib_at(stream, plain, packed.data(), packed.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::runtime_error("gzip failed");
  packed.resize(stream.total_out);
  return packed;
}

std::string decompress_gzip(std::string_view packed, size_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup{&stream, inflateEnd};
  return drain_decoder(Compression::gzip, packed, limit,
                       [&](std::string_view input, char* output, size_t room) {
                         point_zlib_at(stream, input, output, room);
                         const int status = inflate(&stream, Z_NO_FLUSH);
                         if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
                           fail_to_decompress(Compression::gzip,
                                              stream.msg != nullptr ? stream.msg : zError(status));
                         }
                         const DecoderStep done{input.size() - stream.avail_in,
                                                room - stream.avail_out, status == Z_STREAM_END};
                         if (done.frame_ended) inflateReset(&stream);
                         return done;
                       });
}

std::string compress_snappy(std::string_view plain) {
  std::string packed{xerial_header};
  std::string block;
  for (size_t at = 0; at < plain.size(); at += xerial_block_size) {
    snappy::Compress(plain.data() + at, std::min(xerial_block_size, plain.size() - at), &block);
    char size[4];
    store_big_endian(size, static_cast<int32_t>(block.size()));
    packed.append(size, sizeof size).append(block);
  }
  return packed;
}

void append_snappy_block(std::string& plain, std::string_view block, size_t limit) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
      size > max_snappy_ratio * block.size()) {
    fail_to_decompress(Compression::snappy, "impossible length");
  }
  const size_t start = plain.size();
  check_expansion(start + size, limit);
  plain.resize(start + size);
  if (!snappy::RawUncompress(block.data(), block.size(), plain.data() + start)) {
    fail_to_decompress(Compression::snappy, "bad block");
  }
}

std::string decompress_snappy(std::string_view packed, size_t limit) {
  std::string plain;
  if (packed.size() < xerial_header.size() ||
      !packed.starts_with(xerial_header.substr(0, xerial_magic_size))) {
    append_snappy_block(plain, packed, limit);
    return plain;
  }
  packed.remove_prefix(xerial_header.size());
  while (!packed.empty()) {
    if (packed.size() < 4) fail_to_decompress(Compression::snappy, "truncated");
    const size_t size = load_big_endian<uint32_t>(packed.data());
    packed.remove_prefix(4);
    if (size > packed.size()) fail_to_decompress(Compression::snappy, "truncated");
    append_snappy_block(plain, packed.substr(0, size), limit);
    packed.remove_prefix(size);
  }
  return plain;
}

std::string compress_lz4(std::string_view plain) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // The Java client reads no other.
  std::string packed(LZ4F_compressFrameBound(plain.size(), &preferences), '\0');
  const size_t size =
      LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), &preferences);
  if (LZ4F_isError(size)) throw std::runtime_error(LZ4F_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string decompress_lz4(std::string_view packed, size_t limit) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> cleanup{
      context, LZ4F_freeDecompressionContext};
  return drain_decoder(
      Compression::lz4, packed, limit, [&](std::string_view input, char* output, size_t room) {
        size_t consumed = input.size();
        const size_t hint =
            LZ4F_decompress(context, output, &room, input.data(), &consumed, nullptr);
        if (LZ4F_isError(hint)) fail_to_decompress(Compression::lz4, LZ4F_getErrorName(hint));
        return DecoderStep{consumed, room, hint == 0};
      });
}

std::string compress_zstd(std::string_view plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string decompress_zstd(std::string_view packed, size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx};
  if (!context) throw std::bad_alloc();
  return drain_decoder(Compression::zstd, packed, limit,
                       [&](std::string_view input, char* output, size_t room) {
                         ZSTD_inBuffer from{input.data(), input.size(), 0};
                         ZSTD_outBuffer to{output, room, 0};
                         const size_t hint = ZSTD_decompressStream(context.get(), &to, &from);
                         if (ZSTD_isError(hint))
                           fail_to_decompress(Compression::zstd, ZSTD_getErrorName(hint));
                         return DecoderStep{from.pos, to.pos, hint == 0};
                       });
}

}  // namespace

std::string_view name_of(Compression compression) {
  switch (compression) {
    case Compression::none:
      return "none";
    case Compression::gzip:
      return "gzip";
    case Compression::snappy:
      return "snappy";
    case Compression::lz4:
      return "lz4";
    case Compression::zstd:
      return "zstd";
  }
  return {};
}

std::string compress(Compression compression, std::string_view plain) {
  switch (compression) {
    case Compression::none:
      return std::string{plain};
    case Compression::gzip:
      return compress_gzip(plain);
    case Compression::snappy:
      return compress_snappy(plain);
    case Compression::lz4:
      return compress_lz4(plain);
    case Compression::zstd:
      return compress_zstd(plain);
  }
  throw std::invalid_argument("unknown compression type");
}

std::string decompress(Compression compression, std::string_view packed, size_t limit) {
  switch (compression) {
    case Compression::none:
      check_expansion(packed.size(), limit);
      return std::string{packed};
    case Compression::gzip:
      return decompress_gzip(packed, limit);
    case Compression::snappy:
      return decompress_snappy(packed, limit);
    case Compression::lz4:
      return decompress_lz4(packed, limit);
    case Compression::zstd:
      return decompress_zstd(packed, limit);
  }
  throw DecodeError("unknown compression type " + std::to_string(static_cast<int>(compression)));
}

}  // namespace mini_broker::protocol
