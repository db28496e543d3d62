// When a classic group's offsets expire, and the group with them.
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

constexpr auto day = 24h;

using OffsetExpiry = GroupScript;

TEST_F(OffsetExpiry, AnEmptyGroupGoesByHowLongItHasBeenEmptyAndIsThenDeleted) {
  settle_two();
  commit_as("c1", 1, 1);
  perform(advance(8 * day));
  for (const char* client : {"c1", "c2"}) perform(evict_member("g", client));
  perform(advance(6 * day));
  EXPECT_EQ(committed_offset(), 1);
  perform(commit("g", orders0, Offset{2}));
  perform(advance(day));
  EXPECT_EQ(broker.groups.find("g"), nullptr);
}

TEST_F(OffsetExpiry, ACommitCanAskForItsOwnRetention) {
  const protocol::OffsetCommitRequest request{
      .group_id = "g",
      .generation_id_or_member_epoch = -1,
      .retention_time_ms = 1000,
      .topics = {{.name = "orders", .partitions = {{0, 1}}}}};
  ASSERT_EQ(send({"c1"}, request, 4).error(), ErrorCode::none);
  perform(advance(999ms));
  EXPECT_EQ(committed_offset(), 1);
  perform(advance(1ms));
  EXPECT_EQ(broker.groups.find("g"), nullptr);
}

TEST_F(OffsetExpiry, WhatATestHasSetUpOutlastsTheGroup) {
  const Assignment dictated{{"played", {{"orders", {1}}}}};
  perform(commit("g", orders0, Offset{0}));
  perform(assign("g", dictated));
  perform(advance(8 * day));
  ASSERT_EQ(broker.groups.find("g"), nullptr);
  perform(add_member("g", "played", {"orders"}));
  EXPECT_TRUE(holds(assigned("g", dictated)));
}

}  // namespace
}  // namespace mini_broker
