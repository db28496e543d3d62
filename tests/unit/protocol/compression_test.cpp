#include "protocol/compression.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

constexpr Compression real_codecs[] = {Compression::gzip, Compression::snappy, Compression::lz4,
                                       Compression::zstd};

std::string unpack(Compression codec, const std::string& spelling) {
  return decompress(codec, wire(spelling).view());
}

TEST(Compression, ReadsEachFormatAndJoinsItsFrames) {
  const std::string gzip = "1f8b 08 00 00000000 00 03  01 0300 fcff 'abc'  c2412435 03000000";
  const std::string lz4 = "04224d18 60 40 82  03000080 'abc'  00000000";
  const std::string zstd = "28b52ffd 20 03  190000 'abc'";
  EXPECT_EQ(unpack(Compression::gzip, gzip + gzip), "abcabc");
  EXPECT_EQ(unpack(Compression::lz4, lz4 + lz4), "abcabc");
  EXPECT_EQ(unpack(Compression::zstd, zstd + zstd), "abcabc");
}

TEST(Compression, ReadsSnappyRawAndInXerialBlocks) {
  EXPECT_EQ(unpack(Compression::snappy, "03 08 'abc'"), "abc");
  EXPECT_EQ(unpack(Compression::snappy,
                   "82'SNAPPY'00 00000001 00000001  00000005 03 08 'abc'  00000003 01 00 'd'"),
            "abcd");
}

TEST(Compression, RoundTripsAcrossBlockSizes) {
  std::mt19937_64 random{1};
  for (const size_t size : {0, 1, 255, 32768, 32769, 65536, 200000}) {
    for (const unsigned alphabet : {1, 256}) {
      std::string plain(size, '\0');
      for (char& byte : plain) byte = static_cast<char>(random() % alphabet);
      for (const Compression codec : real_codecs) {
        EXPECT_TRUE(decompress(codec, compress(codec, plain)) == plain)
            << name_of(codec) << " " << size;
      }
    }
  }
}

TEST(Compression, StopsAtTheLimitExactly) {
  const std::string plain(100000, 'x');
  for (const Compression codec : real_codecs) {
    const std::string packed = compress(codec, plain);
    EXPECT_EQ(decompress(codec, packed, plain.size()).size(), plain.size()) << name_of(codec);
    EXPECT_THROW(decompress(codec, packed, plain.size() - 1), DecompressionLimitError)
        << name_of(codec);
  }
}

TEST(Compression, DoesNotBelieveALengthThatSnappyCouldNotReach) {
  EXPECT_EQ(decode_failure([] { unpack(Compression::snappy, "ffffff3f 00 'a'"); }),
            "snappy data is malformed: impossible length");
}

TEST(Compression, NeverPassesTruncatedDataAsWhole) {
  for (const Compression codec : real_codecs) {
    const Bytes packed{compress(codec, "one two three, one two three, one two three")};
    for (size_t size = 0; size < packed.size(); ++size) {
      const bool is_empty_xerial_stream = codec == Compression::snappy && size == 16;
      if (is_empty_xerial_stream) continue;
      EXPECT_THROW(decompress(codec, first_bytes(packed, size).view()), DecodeError)
          << name_of(codec) << " " << size;
    }
  }
}

}  // namespace

}  // namespace mini_broker::protocol
