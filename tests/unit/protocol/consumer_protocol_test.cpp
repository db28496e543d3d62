#include "protocol/consumer_protocol.hpp"

#include <gtest/gtest.h>

#include <string>

#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

TEST(ConsumerProtocol, EachSubscriptionVersionAddsAField) {
  Subscription subscription{.topics = {"a"}};
  std::string fields = "00000001 0001'a' ffffffff";
  const auto expect_both_ways = [&](int16_t version) {
    subscription.version = version;
    const Bytes bytes = wire("000" + std::to_string(version) + fields);
    EXPECT_EQ(write_subscription(subscription), bytes);
    EXPECT_TRUE(read_subscription(bytes) == subscription) << version;
  };
  expect_both_ways(0);
  subscription.owned = {{"a", {2}}};
  fields += "00000001 0001'a' 00000001 00000002";
  expect_both_ways(1);
  subscription.generation = 7;
  fields += "00000007";
  expect_both_ways(2);
  subscription.rack = "r";
  fields += "0001'r'";
  expect_both_ways(3);
  EXPECT_TRUE(read_subscription(wire("0009" + fields + "'from the future'")) == subscription);
}

TEST(ConsumerProtocol, TheBasicFieldsOfASubscriptionAreReadWhateverVersionItClaims) {
  const Subscription expected{.topics = {"a"}, .user_data = Bytes{"u"}};
  for (const std::string version : {"0001", "0004"}) {
    const Bytes bytes = wire(version + "00000001 0001'a' 00000001'u'");
    EXPECT_FALSE(read_subscription(bytes)) << version;
    EXPECT_TRUE(read_basic_subscription(bytes) == expected) << version;
  }
}

TEST(ConsumerProtocol, AnAssignmentKeepsItsUserData) {
  const MemberAssignment assignment{1, {{"a", {0, 1}}}, Bytes{"u"}};
  const Bytes bytes = wire("0001 00000001 0001'a' 00000002 00000000 00000001 00000001'u'");
  EXPECT_EQ(write_assignment(assignment), bytes);
  EXPECT_TRUE(read_assignment(bytes) == assignment);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(read_assignment(first_bytes(bytes, size))) << size;
  }
}

TEST(ConsumerProtocol, MergesATopicListedTwice) {
  const auto assignment = read_assignment(
      wire("0000 00000002 0001'a' 00000001 00000000 0001'a' 00000001 00000005 ffffffff"));
  EXPECT_TRUE(assignment.value().partitions == (TopicPartitions{{"a", {0, 5}}}));
}

TEST(ConsumerProtocol, RefusesALongNameBesideManyPartitions) {
  const std::string name(32'000, 't');
  EXPECT_TRUE(read_assignment(write_assignment({0, {{name, std::vector<int32_t>(2000)}}})));
  EXPECT_FALSE(read_assignment(write_assignment({0, {{name, std::vector<int32_t>(3000)}}})));
}

TEST(ConsumerProtocol, RefusesANegativeVersion) {
  EXPECT_FALSE(read_subscription(wire("ffff 00000000 ffffffff")));
}

}  // namespace

}  // namespace mini_broker::protocol
