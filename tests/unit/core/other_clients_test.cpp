// Groups whose members write their subscriptions and assignments in their own way.
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

class OtherClients : public GroupScript {
 protected:
  // With the fields of version 0, whatever version it claims.
  Joined join_with(const std::string& assignor, char version, const std::string& user_data) {
    std::string bytes(protocol::write_subscription(
                          {.topics = {"orders"}, .user_data = protocol::Bytes{user_data}})
                          .view());
    bytes[1] = version;
    auto request = join_request("g", {});
    request.protocols = {{assignor, protocol::Bytes{bytes}}};
    return join({"c1"}, request);
  }

  Reply<protocol::SyncGroupRequest> sync_with_user_data(const Joined& member) {
    const protocol::Bytes assignment = protocol::write_assignment(
        {.partitions = {{"orders", {0, 1}}}, .user_data = protocol::Bytes{"tasks"}});
    return send({"c1"},
                protocol::SyncGroupRequest{.group_id = "g",
                                           .generation_id = member.reply.get().generation_id,
                                           .member_id = member.id,
                                           .assignments = {{member.id, assignment}}},
                3);
  }

  [[nodiscard]] std::string only_failure() const {
    return broker.failures().size() == 1 ? broker.failures().front().message : "not one failure";
  }
};

TEST_F(OtherClients, ASubscriptionThatLacksItsVersionsFieldsStillNamesItsTopics) {
  join_with("range", 1, "");
  EXPECT_THAT(group().subscribed_topics(), ElementsAre("orders"));
  EXPECT_EQ(send({"admin"}, protocol::OffsetDeleteRequest{"g", {{"orders", {{0}}}}}).error(),
            ErrorCode::group_subscribed_to_topic);
}

TEST_F(OtherClients, APlayedMemberHasNoFieldThatItsLeaderCannotRead) {
  perform(add_member("g", "played"));
  const Joined leader = join_with("own", 1, "");
  const protocol::Bytes expected =
      protocol::write_subscription({.topics = {"orders"}, .user_data = protocol::Bytes{}});
  EXPECT_THAT(leader.reply.get().members,
              Contains(testing::Field(&protocol::JoinGroupResponse::Member::metadata, expected)));
  EXPECT_THAT(broker.failures(), IsEmpty());
}

TEST_F(OtherClients, AStockAssignorTakesAPlayedMemberDespiteItsUserData) {
  join_with("sticky", 0, "previous");
  perform(add_member("g", "played"));
  EXPECT_TRUE(group().has_client("played"));
}

TEST_F(OtherClients, NoMemberIsPlayedToAnAssignorThatNeedsUserData) {
  sync_with_user_data(join_with("faust", 4, "{}"));
  EXPECT_THAT([&] { perform(add_member("g", "played")); },
              IsRefused("\"faust\" expects user data"));
  EXPECT_THAT([&] { perform(assign("g", {{"c1", {}}})); }, IsRefused("\"faust\" puts user data"));
  EXPECT_EQ(group().state(), GroupState::stable);
  EXPECT_TRUE(group().has_had_custom_assignor);
}

TEST_F(OtherClients, APlayedMemberLeavesBeforeSuchAnAssignorSeesIt) {
  perform(add_member("g", "played", {"orders"}));
  EXPECT_THAT(join_with("stream", 0, "tasks").reply.get().members, testing::SizeIs(1));
  EXPECT_THAT(only_failure(), HasSubstr("cannot play played in group g: its assignor \"stream\""));
}

TEST_F(OtherClients, APlayedMemberDoesNotLockOutAGroupOfAnotherType) {
  perform(add_member("g", "played", {"orders"}));
  auto request = join_request("g", {});
  request.protocol_type = "connect";
  EXPECT_THAT(join({"worker"}, request).reply.get().members, testing::SizeIs(1));
  EXPECT_THAT(only_failure(), HasSubstr("\"connect\" group"));
}

TEST_F(OtherClients, AnAssignmentWithUserDataIsNotOverruled) {
  perform(assign("g", {{"c1", {{"orders", {0}}}}}));
  EXPECT_EQ(partitions_in(sync_with_user_data(join_with("stream", 0, "tasks"))),
            (Partitions{{"orders", {0, 1}}}));
  EXPECT_THAT(only_failure(), HasSubstr("assign cannot dictate to group g"));
}

}  // namespace
}  // namespace mini_broker
