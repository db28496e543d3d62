#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "protocol/client/client_codec.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

using testing::HasSubstr;

template <class Request>
Request parse(const Bytes& frame) {
  return read_request<Request>(frame, read_request_header(frame));
}

template <class Request>
std::string refusal(const Bytes& frame) {
  return decode_failure([&] { parse<Request>(frame); });
}

template <class Request>
Bytes reply_bytes(const typename Request::Response& response, int16_t version) {
  return joined(write_response<Request>(response, version, 9));
}

TEST(Reading, TakesAHeaderOfAnyKeyWithANullClientId) {
  const RequestHeader header = read_request_header(wire("7000 0063 00000102 ffff 'rest'"));
  EXPECT_EQ(static_cast<int>(header.api_key), 0x7000);
  EXPECT_EQ(header.api_version, 99);
  EXPECT_EQ(header.correlation_id, 258);
  EXPECT_EQ(header.client_id, "");
  EXPECT_EQ(header.body_offset, 10U);
}

TEST(Reading, GivesDefaultsToTheFieldsThatAnOldVersionLacks) {
  const auto request =
      parse<JoinGroupRequest>(wire("000b 0000 00000001 0001'c' 0001'g' 00002710 0000 "
                                   "0008'consumer' 00000001 0005'range' 00000002 abcd"));
  EXPECT_EQ(request.group_id, "g");
  EXPECT_EQ(request.session_timeout_ms, 10000);
  EXPECT_EQ(request.rebalance_timeout_ms, -1);
  EXPECT_FALSE(request.group_instance_id);
  EXPECT_EQ(request.protocols.at(0).name, "range");
  EXPECT_EQ(request.protocols.at(0).metadata, wire("abcd"));
}

TEST(Reading, SkipsUnknownTagsInTheHeaderAndTheBody) {
  const auto request = parse<HeartbeatRequest>(wire(
      "000c 0004 00000001 0001'c' 01 05 02 ffff  02'g' 00000003 02'm' 00  02 00 01 ff ff01 00"));
  EXPECT_EQ(to_json(request, 4),
            R"({"group_id":"g","generation_id":3,"member_id":"m","group_instance_id":null})");
}

TEST(Reading, ConfinesAKnownTagToItsSize) {
  const std::string fetch =
      "0001 000c 00000001 ffff 00 ffffffff 00000000 00000001 00000002 00 00000000 ffffffff 01 01 "
      "01";
  EXPECT_EQ(parse<FetchRequest>(wire(fetch + "01 00 03 03'id'")).cluster_id.value(), "id");
  EXPECT_THAT(refusal<FetchRequest>(wire(fetch + "01 00 02 03'id'")), HasSubstr("cluster_id"));
}

TEST(Reading, LeavesProducedRecordsInTheFrame) {
  const Bytes frame = wire(
      "0000 0003 00000001 ffff ffff ffff 00000064 00000001 0001't' 00000001 00000002 "
      "00000003'abc'");
  const auto request = parse<ProduceRequest>(frame);
  const auto& partition = request.topic_data.at(0).partition_data.at(0);
  EXPECT_EQ(request.acks, -1);
  EXPECT_EQ(partition.index, 2);
  EXPECT_EQ(partition.records.value().view(), "abc");
  EXPECT_TRUE(partition.records.value().data() == frame.data() + frame.size() - 3);
}

TEST(Reading, AllowsNullOnlyInTheVersionsThatHaveIt) {
  EXPECT_FALSE(parse<MetadataRequest>(wire("0003 0001 00000001 ffff ffffffff")).topics);
  EXPECT_EQ(refusal<MetadataRequest>(wire("0003 0000 00000001 ffff ffffffff")),
            "Metadata v0, topics at byte 14: null is not allowed");
}

TEST(Reading, IgnoresBytesAfterTheLastField) {
  EXPECT_EQ(parse<SaslHandshakeRequest>(wire("0011 0001 00000001 ffff 0005'PLAIN' 00")).mechanism,
            "PLAIN");
}

TEST(Reading, NamesTheFieldAndTheCause) {
  EXPECT_EQ(refusal<HeartbeatRequest>(wire("000c 0000 00000001 ffff 0001'g' 0000")),
            "Heartbeat v0, generation_id at byte 13: truncated: needs 4 bytes, has 2");
  EXPECT_EQ(refusal<MetadataRequest>(wire("0003 0001 00000001 ffff 7fffffff")),
            "Metadata v1, topics at byte 14: truncated: length is 2147483647 but 0 bytes remain");
  EXPECT_THAT(refusal<HeartbeatRequest>(wire("000c 0004 00000001 ffff 00 8080808080 01")),
              HasSubstr("overlong varint"));
  EXPECT_THAT(refusal<ProduceRequest>(wire("0000 0002 00000001 ffff")),
              HasSubstr("the supported versions are 3 to 13"));
}

TEST(Reading, RefusesAStringPastKafkasLimit) {
  const Bytes frame =
      joined({wire("000c 0004 00000001 ffff 00 818002"), Bytes{std::string(32768, 'g')}});
  EXPECT_THAT(refusal<HeartbeatRequest>(frame), HasSubstr("string is over 32767 bytes"));
}

TEST(Reading, LimitsTheElementsOfAllArraysTogether) {
  const auto frame_with = [](size_t partitions) {
    ElectLeadersRequest request;
    request.topic_partitions = {{"a", std::vector<int32_t>(10)},
                                {"b", std::vector<int32_t>(partitions)}};
    return without_prefix(write_request(request, 0, 1, ""));
  };
  EXPECT_EQ(refusal<ElectLeadersRequest>(frame_with(max_array_elements - 12)), "accepted");
  EXPECT_THAT(refusal<ElectLeadersRequest>(frame_with(max_array_elements - 11)),
              HasSubstr("more than 1000000 array elements"));
}

TEST(Writing, LeavesOutTheFieldsThatAVersionLacks) {
  const HeartbeatResponse reply{.throttle_time_ms = 5,
                                .error_code = ErrorCode::rebalance_in_progress};
  EXPECT_EQ(reply_bytes<HeartbeatRequest>(reply, 0), wire("00000006 00000009 001b"));
  EXPECT_EQ(reply_bytes<HeartbeatRequest>(reply, 1), wire("0000000a 00000009 00000005 001b"));
  EXPECT_EQ(reply_bytes<HeartbeatRequest>(reply, 4), wire("0000000c 00000009 00 00000005 001b 00"));
}

TEST(Writing, GivesApiVersionsNoHeaderTagsAndOmitsTagsAtTheirDefault) {
  ApiVersionsResponse reply{.api_keys = {{3, 0, 13}}};
  EXPECT_EQ(reply_bytes<ApiVersionsRequest>(reply, 3),
            wire("00000013 00000009 0000 02 0003 0000 000d 00 00000000 00"));
  reply.finalized_features_epoch = 0;
  reply.finalized_features = {{"f", 2, 1}};
  EXPECT_EQ(reply_bytes<ApiVersionsRequest>(reply, 3),
            wire("00000027 00000009 0000 02 0003 0000 000d 00 00000000 "
                 "02 01 08 0000000000000000 02 08 02 02'f' 0002 0001 00"));
}

TEST(Writing, TellsAClientThatIsTooNewWhichApiVersionsToAskIn) {
  const auto reply = error_response(ApiVersionsRequest{}, ErrorCode::unsupported_version);
  EXPECT_EQ(reply_bytes<ApiVersionsRequest>(reply, 0),
            wire("00000010 00000009 0023 00000001 0012 0000 0004"));
}

TEST(Writing, TurnsANullThatTheVersionCannotCarryIntoEmpty) {
  const auto reply = error_response(JoinGroupRequest{}, ErrorCode::unknown_member_id);
  EXPECT_EQ(reply_bytes<JoinGroupRequest>(reply, 0),
            wire("00000014 00000009 0019 ffffffff 0000 0000 0000 00000000"));
  EXPECT_EQ(reply_bytes<JoinGroupRequest>(reply, 7),
            wire("00000015 00000009 00 00000000 0019 ffffffff 00 00 01 01 01 00"));
}

TEST(Writing, CutsALongStringBetweenCharacters) {
  const std::string start(max_string_bytes - 1, 'm');
  const JoinGroupResponse reply{.leader = start + "\xc3\xa9", .member_id = "m"};
  for (const int16_t version : {5, 9}) {
    const auto read = read_response<JoinGroupRequest>(
        without_prefix(reply_bytes<JoinGroupRequest>(reply, version)), version);
    EXPECT_TRUE(read.leader == start);
    EXPECT_EQ(read.member_id, "m");
  }
}

TEST(Writing, SharesLargeBatchesAndCopiesSmallOnes) {
  const Bytes large{std::string(8192, 'x')};
  FetchResponse reply;
  auto& topic = reply.responses.emplace_back();
  topic.topic = "t";
  topic.partitions.resize(2);
  topic.partitions[0].records = {wire("'ab'"), large, large, wire("'c'")};

  const auto chunks = write_response<FetchRequest>(reply, 4, 9);
  const std::string partition = "00000000 0000 0000000000000000 ffffffffffffffff 00000000 ";
  ASSERT_EQ(chunks.size(), 4U);
  EXPECT_EQ(chunks[0], wire("00004052 00000009 00000000 00000001 0001't' 00000002" + partition +
                            "00004003 'ab'"));
  EXPECT_TRUE(chunks[1].data() == large.data() && chunks[2].data() == large.data());
  EXPECT_EQ(chunks[3], wire("'c'" + partition + "00000000"));
}

TEST(Writing, RefusesAFramePastTwoGibibytes) {
  FetchResponse reply;
  reply.responses.emplace_back().partitions.emplace_back().records.assign(2048,
                                                                          Bytes::allocate(1 << 20));
  EXPECT_THROW(write_response<FetchRequest>(reply, 4, 9), std::length_error);
}

TEST(Printing, EscapesTextAndSpellsBytesInHex) {
  const SaslAuthenticateResponse reply{.error_message = "\"a\\\n", .auth_bytes = wire("00ff")};
  EXPECT_EQ(to_json(reply, 0),
            R"({"error_code":0,"error_message":"\"a\\\u000a","auth_bytes":"00ff"})");
}

}  // namespace

}  // namespace mini_broker::protocol
