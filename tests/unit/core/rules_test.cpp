#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

class RuleScript : public GroupScript {
 protected:
  RuleScript() {
    perform(append("orders", numbered(10)));
    settle_two();
  }

  static Point with(Point point, const char* option, Value value) {
    point.fields.emplace(option, std::move(value));
    return point;
  }
  std::vector<std::int64_t> read(const std::string& client, std::int64_t offset) {
    const auto reply = fetch({client}, orders0, offset);
    wait(500ms);
    return offsets_in(reply.get());
  }
};

TEST_F(RuleScript, CeilingBindsOnlyTheRulesGroupAndKeepsTheTrueHighWatermark) {
  when(about_to_commit("g", orders0, Record{4}), {});
  const auto reply = fetch({"c1"}, orders0, 0).get();
  EXPECT_THAT(offsets_in(reply), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(reply.responses[0].partitions[0].high_watermark, 10);
  EXPECT_THAT(read("c1", 5), IsEmpty());
  EXPECT_THAT(
      messages_of(find_blockers(broker)),
      Contains(HasSubstr("ceiling of rule 1 keeps c1 from reading orders/0 past record 4")));
  EXPECT_EQ(read("auditor", 0).size(), 10);
  commit_as("c1", 1, 4);
  EXPECT_THAT(read("c1", 5), IsEmpty());
  commit_as("c1", 1, 5);
  EXPECT_EQ(read("c1", 5).size(), 10);
}

TEST_F(RuleScript, CeilingOutlastsAnEvictionUntilTheOwnerIsReplaced) {
  when(about_to_commit("g", orders0, Record{4}), {evict_member()});
  EXPECT_EQ(commit_as("c1", 1, 5).error(), ErrorCode::unknown_member_id);
  EXPECT_THAT(read("c1", 5), IsEmpty());
  const Joined heir = rejoin("c2");
  const auto stale = fetch({"c1"}, orders0, 5);
  sync({"c2"}, "g", heir, {{heir.id, {{"orders", {0, 1}}}}});
  EXPECT_THAT(offsets_in(stale.get()), IsEmpty()) << "a parked fetch is ended empty";
  EXPECT_EQ(read("c2", 4).back(), 9);
}

TEST_F(RuleScript, CeilingCanBeRaisedOrDropped) {
  const Rule raised = when(with(committed("g", orders0, Record{2}), "deliver_through", 7), {});
  when(with(committed("g", orders0, Record{2}), "no_ceiling", true), {});
  EXPECT_EQ(read("c1", 0).back(), 7);
  broker.rules.cancel(raised);
  EXPECT_EQ(read("c1", 0).back(), 9);
}

TEST_F(RuleScript, AboutToDeliverComesAfterEveryEarlierRecord) {
  when(about_to_deliver(orders0, Record{4}), {hold("gate")});
  EXPECT_EQ(read("c1", 0).back(), 3);
  EXPECT_FALSE(holds(held("gate")));
  const auto next = fetch({"c1"}, orders0, 4);
  EXPECT_TRUE(holds(held("gate")));
  EXPECT_FALSE(holds(delivered(orders0, Record{4})));
  perform(release("gate"));
  EXPECT_EQ(offsets_in(next.get()).back(), 9);
  EXPECT_TRUE(holds(delivered("g", orders0, Record{4})));
}

TEST_F(RuleScript, BeforeAndAfterTellALostCommitFromALostReply) {
  when(about_to_commit("g"), {disconnect()});
  EXPECT_FALSE(commit_as("c1", 1, 3).arrived());
  EXPECT_EQ(committed_offset(), -1);
  when(committed("g"), {disconnect()});
  EXPECT_FALSE(commit_as("c1", 1, 3).arrived());
  EXPECT_EQ(committed_offset(), 3);
}

TEST_F(RuleScript, LostFetchReplyIsNoDelivery) {
  when(reply("Fetch"), {disconnect()});
  fetch({"c1"}, orders0, 0);
  EXPECT_FALSE(holds(delivered(orders0)));
}

TEST_F(RuleScript, HeldRequestOutlivesItsConnectionAndBlocksThoseBehindIt) {
  when(request("OffsetCommit"), {hold("gate")});
  commit_as("c1", 1, 3);
  const auto behind = heartbeat("c1", 1);
  perform(disconnect("c1"));
  commit_as("c1", 1, 7);
  perform(release("gate"));
  EXPECT_FALSE(behind.arrived());
  EXPECT_EQ(committed_offset(), 3);
}

TEST_F(RuleScript, RulesTakeRequestsInTheOrderDeclared) {
  when(with(with(request("OffsetCommit").client("c1"), "times", 2), "skip", 1),
       {fail("COORDINATOR_LOAD_IN_PROGRESS")});
  when(with(request("OffsetCommit").member("c1"), "after", 1), {fail("NOT_COORDINATOR")});
  EXPECT_EQ(commit_as("c2", 1, 1).error(), ErrorCode::none);
  for (const ErrorCode expected :
       {ErrorCode::none, ErrorCode::coordinator_load_in_progress,
        ErrorCode::coordinator_load_in_progress, ErrorCode::not_coordinator, ErrorCode::none}) {
    EXPECT_EQ(commit_as("c1", 1, 1).error(), expected);
  }
  EXPECT_THAT(broker.rules.unfired(), IsEmpty());
}

TEST_F(RuleScript, FailHitsOnlyThePartitionThatTheRuleNames) {
  when(request("Fetch").partition({"orders", 1}), {fail("KAFKA_STORAGE_ERROR")});
  auto both = fetch_request(orders0, 0);
  both.topics[0].partitions.push_back({.partition = 1, .partition_max_bytes = 100});
  const auto answer = call({"c1"}, both, 12);
  EXPECT_EQ(offsets_in(answer).size(), 10);
  EXPECT_EQ(answer.responses[0].partitions[1].error_code, ErrorCode::kafka_storage_error);
}

TEST_F(RuleScript, EarlierCommitsCanBeFailedUntilTheRuleFires) {
  when(with(about_to_commit("g", orders0, Record{4}), "fail_earlier_commits",
            "UNKNOWN_SERVER_ERROR"),
       {});
  EXPECT_EQ(commit_as("c1", 1, 3).error(), ErrorCode::unknown_server_error);
  EXPECT_EQ(commit_as("c1", 1, 5).error(), ErrorCode::none);
  EXPECT_EQ(commit_as("c1", 1, 3).error(), ErrorCode::none);
}

TEST_F(RuleScript, DelayAndThrottleRunInRealTime) {
  when(reply("Heartbeat"), {delay(20ms), throttle(30ms)});
  const auto first = heartbeat("c1", 1);
  const auto second = heartbeat("c1", 1);
  perform(advance(1s));
  EXPECT_FALSE(first.arrived());
  wait(20ms);
  EXPECT_EQ(first.get().throttle_time_ms, 30);
  EXPECT_FALSE(second.arrived());
  wait(30ms);
  EXPECT_TRUE(second.arrived());
}

TEST_F(RuleScript, UnfiredRuleNamesItsNearestMiss) {
  when(about_to_commit("g", orders0, Record{4}), {});
  commit_as("c1", 1, 2);
  commit_as("c1", 1, 4);
  EXPECT_EQ(broker.rules.unfired().at(0).message,
            "Rule 1 never fired.\n"
            "        Rule: about_to_commit(group g, orders/0, record 4)\n"
            "Nearest miss: OffsetCommit from c1 in group g for orders/0 at offset 4: it does not "
            "cover record 4");
}

TEST_F(RuleScript, ActionThatIsImpossibleWhenItFiresFailsTheTest) {
  when(committed("g"), {evict_member("g", "c9")});
  commit_as("c1", 1, 1);
  EXPECT_THAT(broker.failures().at(0).message, HasSubstr("there is no member \"c9\""));
}

TEST_F(RuleScript, FetchThatTwoGroupsMayHaveSentIsNotGuessedAt) {
  stable_group("audit", {{"c1", {{"orders", {0}}}}});
  when(delivered("g", orders0, Record{0}), {rebalance()});
  read("c1", 0);
  EXPECT_THAT(broker.failures().at(0).message, HasSubstr("read for groups g, audit"));
}

TEST_F(RuleScript, RulesThatSetEachOtherOffAreStopped) {
  when(with(group_stable("played"), "always", true), {rebalance()});
  perform(add_member("played", "ghost", {"orders"}));
  EXPECT_THAT(broker.failures().at(0).message, HasSubstr("keeps setting itself off"));
}

TEST_F(RuleScript, BadRulesAreRefusedWithTheChoices) {
  EXPECT_THAT([&] { when(Point("about_to_comit"), {}); },
              IsRefused("the choices are about_to_append, "));
  EXPECT_THAT([&] { when(committed("g"), {Action("explode")}); }, IsRefused("evict_member"));
  EXPECT_THAT([&] { when(request("Comit"), {}); }, IsRefused("OffsetCommit"));
  EXPECT_THAT([&] { when(request(), {fail("NOPE")}); }, IsRefused("NOT_COORDINATOR"));
  EXPECT_THAT([&] { when(request(), {fail("NONE")}); }, IsRefused("the choices are"));
  EXPECT_THAT([&] { when(group_stable("g").node(1), {}); },
              IsRefused("its fields are group, generation"));
  EXPECT_THAT([&] { when(delivered(orders0, Record{-1}), {}); }, IsRefused("\"record\" is -1"));
  EXPECT_THAT([&] { when(with(request(), "times", 0), {}); }, IsRefused("\"times\" is 0"));
  EXPECT_THAT([&] { when(delivered(orders0), {move_leader(orders0, 2)}); },
              IsRefused("the nodes are 1 to 1"));
  EXPECT_THAT([&] { when(delivered(orders0), {fail("NOT_COORDINATOR")}); },
              IsRefused("it works at about_to_append"));
  EXPECT_THAT([&] { when(leader_changed(orders0), {evict_member()}); },
              IsRefused("needs \"group\""));
  EXPECT_THAT([&] { perform(hold("gate")); }, IsRefused("only in a rule"));
  EXPECT_THAT([&] { perform(release("gate")); }, IsRefused("there is no gate"));
  EXPECT_FALSE(broker.rules.watching_any());
}

}  // namespace
}  // namespace mini_broker
