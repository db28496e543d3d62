#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/uuid.hpp"
#include "protocol/varint.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

TEST(Bytes, ASliceSharesAndOutlivesItsSource) {
  Bytes whole{"abcdef"};
  const Bytes part = whole.slice(2, 3);
  whole.mutable_data()[2] = 'C';
  whole = {};
  EXPECT_EQ(part, Bytes{"Cde"});
  EXPECT_TRUE(part.slice(3, 0).empty());
  EXPECT_THROW(part.slice(2, 2), std::out_of_range);
  EXPECT_THROW(part.slice(1, SIZE_MAX), std::out_of_range);
}

TEST(Uuid, PrintsAsUrlSafeBase64) {
  EXPECT_EQ(to_string(Uuid{}), "AAAAAAAAAAAAAAAAAAAAAA");
  const Uuid id{{0xfb, 0xff, 0xbf, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};
  EXPECT_EQ(to_string(id), "-_-_AAAAAAAAAAAAAAAAAQ");
  EXPECT_FALSE(id.is_zero());
}

TEST(Names, OfErrorsMapBothWays) {
  EXPECT_EQ(name_of(ErrorCode::unknown_server_error), "UNKNOWN_SERVER_ERROR");
  EXPECT_EQ(name_of(ErrorCode{25}), "UNKNOWN_MEMBER_ID");
  EXPECT_EQ(name_of(ErrorCode::share_session_limit_reached), "SHARE_SESSION_LIMIT_REACHED");
  EXPECT_EQ(name_of(ErrorCode{-2}), "");
  EXPECT_EQ(name_of(ErrorCode{1000}), "");
  EXPECT_FALSE(error_named("unknown_member_id"));
  for (const auto name : error_names()) EXPECT_EQ(name_of(error_named(name).value()), name);
}

TEST(Names, OfApisMapBothWays) {
  EXPECT_EQ(name_of(ApiKey{8}), "OffsetCommit");
  EXPECT_EQ(name_of(ApiKey::delete_share_group_offsets), "DeleteShareGroupOffsets");
  EXPECT_EQ(name_of(ApiKey{-1}), "");
  EXPECT_EQ(name_of(ApiKey{1000}), "");
  EXPECT_TRUE(api_named("Fetch") == ApiKey::fetch);
  EXPECT_FALSE(api_named(""));
}

TEST(Varint, ZigzagsSignedNumbers) {
  const std::pair<int64_t, const char*> cases[] = {{0, "00"},
                                                   {-1, "01"},
                                                   {63, "7e"},
                                                   {64, "8001"},
                                                   {INT64_MAX, "feffffffffffffffff01"},
                                                   {INT64_MIN, "ffffffffffffffffff01"}};
  for (const auto& [number, spelling] : cases) {
    std::string bytes;
    append_varint(bytes, number);
    EXPECT_EQ(Bytes{bytes}, wire(spelling));
    const char* at = bytes.data();
    int64_t parsed = 0;
    EXPECT_TRUE(parse_varint(at, at + bytes.size(), parsed));
    EXPECT_EQ(parsed, number);
  }
}

}  // namespace

}  // namespace mini_broker::protocol
