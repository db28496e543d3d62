// Conditions and checks tell the truth, or say that they cannot tell.
#include <gmock/gmock.h>

#include <mini_broker/report.hpp>

#include "mini_broker/core/faults/work.hpp"
#include "tests/script/scripted_producer.hpp"
#include "tests/unit/history/consumers.hpp"

namespace mini_broker {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

auto CannotTell(const std::string& why) {
  return testing::ThrowsMessage<CheckFailed>(HasSubstr(why));
}

class Verdicts : public testing::Test, public Script {
 protected:
  explicit Verdicts(ClusterOptions options = {}) : Script(std::move(options)) {
    create_topic("orders");
    create_topic("refunds");
  }

  void join_alone(const std::vector<std::string>& topics = {"orders"}) {
    Partitions share;
    for (const std::string& topic : topics) share[topic] = {0};
    rejoin_all({&member}, topics, {share});
  }
  void process(std::int64_t first, std::int64_t last) {
    for (auto record = first; record <= last; ++record)
      note_work(broker, EventKind::processed, "g", orders, Record{record}, "app", {});
    settle();
  }
  void consume(std::int64_t first, std::int64_t last) {
    member.fetch(orders, first);
    process(first, last);
    ASSERT_EQ(member.commit(orders, last + 1), ErrorCode::none);
  }
  void transact(ScriptedProducer& producer) {
    producer.shared_name = "shop";
    ASSERT_EQ(producer.init(), ErrorCode::none);
    ASSERT_EQ(producer.write(orders, {"v"}), ErrorCode::none);
  }
  History history() const { return broker.journal.history(0); }
  Verdict verdict(Check which) const { return check(history(), "g").verdicts.at(which); }
  std::vector<Event> events(EventKind kind) const {
    std::vector<Event> found = history().events;
    std::erase_if(found, [kind](const Event& event) { return event.kind != kind; });
    return found;
  }

  const TopicPartition orders{"orders", 0};
  ScriptedConsumer member{this, "app", "member"};
  ScriptedConsumer namesake{this, "app", "namesake"};
};

TEST_F(Verdicts, EveryNarrowingThatFiresARuleHoldsAsACondition) {
  const auto in_transaction = [](Point point) {
    point.fields["transactional_id"] = std::string("t");
    return point;
  };
  const std::vector<Point> points{
      in_transaction(appended(orders, Record{0}).node(1).client("shop")),
      delivered("g", orders, Record{0}).node(1).member("app#2"),
      processed("g", orders, Record{0}).client("app").member("app#2"),
      in_transaction(committed("g", orders, Record{0}).node(1).member("app#2").generation(1)),
      committed("g", orders, Record{1}).node(1).client("app").generation(1),
      transaction_committed("t").node(1).client("shop"),
      member_left("g").member("app#1")};
  for (const Point& point : points) {
    EXPECT_FALSE(holds(point)) << to_string(point);
    when(point, {});
  }
  ScriptedProducer producer(*this, "t");
  transact(producer);
  rejoin_all({&namesake, &member}, {"orders"}, {{}, {{"orders", {0}}}});
  ASSERT_EQ(producer.send_offset("g", orders, 1, {member.member_id, {}, 1}), ErrorCode::none);
  ASSERT_EQ(producer.commit(), ErrorCode::none);
  member.fetch(orders, 0);
  note_work(broker, EventKind::processed, "g", orders, Record{0}, "", {});
  member.commit(orders, 2);
  namesake.close();

  EXPECT_EQ(events(EventKind::rule_fired).size(), points.size());
  for (const Point& point : points) EXPECT_TRUE(holds(point)) << to_string(point);
}

TEST_F(Verdicts, ProducersOfOneNameKeepTheirOwnTransactions) {
  ScriptedProducer aborting(*this, "a");
  ScriptedProducer committing(*this, "b");
  ScriptedProducer undecided(*this, "c");
  transact(aborting);
  transact(committing);
  aborting.abort();
  committing.commit();
  transact(undecided);
  join_alone();
  member.fetch(orders, 0);
  EXPECT_THAT(unprocessed(history(), "g"),
              testing::ElementsAre(testing::Field(&Finding::first, 1)));
  process(1, 1);
  member.commit(orders, 4);
  EXPECT_THAT(unprocessed(history(), "g"), IsEmpty());
  EXPECT_EQ(verdict(Check::lost_processing), Verdict::passed);
}

TEST_F(Verdicts, AnotherProducerOfTheSameNameIsNoRetry) {
  when(appended(orders), {fail("REQUEST_TIMED_OUT")});
  produce({"shop", 1, "one"}, orders, batch({"same"}));
  ASSERT_EQ(events(EventKind::append_unacknowledged).size(), 1U);
  produce({"shop", 1, "other"}, orders, batch({"same"}));
  EXPECT_THAT(events(EventKind::append_repeated), IsEmpty());
  produce({"shop", 1, "one"}, orders, batch({"same"}));
  EXPECT_EQ(events(EventKind::append_repeated).size(), 1U);
}

TEST_F(Verdicts, AReaderOfTheSameNameIsNotTheGroup) {
  perform(append("orders", numbered(3)));
  join_alone();
  consume(0, 2);
  EXPECT_EQ(deliveries(history(), "g", orders, Record{0}), 1);
  for (const bool member_is_gone : {false, true}) {
    if (member_is_gone) member.close();
    namesake.fetch(orders, 0);
    namesake.close();
    EXPECT_TRUE(events(EventKind::delivered).back().ambiguous);
    EXPECT_THAT(why_unknown(check(history(), "g")),
                testing::Optional(testing::HasSubstr("own client.id")));
  }
  EXPECT_THAT([&] { deliveries(history(), "g", orders, Record{0}); }, CannotTell("client.id"));
  EXPECT_THAT(check(history()).findings, IsEmpty());
}

TEST_F(Verdicts, AReaderThatComesBeforeTheMemberMakesNoGap) {
  perform(append("orders", numbered(6)));
  perform(commit("g", orders, Offset{1}));
  join_alone();
  namesake.fetch(orders, 4);
  namesake.close();
  consume(1, 5);
  EXPECT_THAT(check(history()).findings, IsEmpty());
}

TEST_F(Verdicts, AToolOfTheSameNameMayMoveTheOffsetBack) {
  perform(append("orders", numbered(3)));
  join_alone();
  consume(0, 2);
  member.close();
  ASSERT_EQ(namesake.commit(orders, 0), ErrorCode::none);
  EXPECT_EQ(verdict(Check::rewind), Verdict::passed);
}

TEST_F(Verdicts, MembersOfOneNameAreToldApartByTheirConnections) {
  perform(append("orders", numbered(3)));
  const Partitions all{{"orders", {0}}};
  rejoin_all({&member, &namesake}, {"orders"}, {all, {}});
  member.fetch(orders, 0);
  rejoin_all({&member, &namesake}, {"orders"}, {{}, all});
  member.fetch(orders, 1);
  EXPECT_EQ(events(EventKind::delivered).back().member, "app#1");
  EXPECT_FALSE(holds(fetching("g")));
  namesake.fetch(orders, 0);
  EXPECT_EQ(events(EventKind::delivered).back().member, "app#2");
  EXPECT_TRUE(holds(fetching("g")));
  process(0, 0);
  EXPECT_EQ(verdict(Check::concurrent_processing), Verdict::unknown);
}

TEST_F(Verdicts, ATopicThatIsMadeAgainKeepsItsReadersAndNoneOfItsRecords) {
  perform(append("orders", numbered(2)));
  join_alone();
  consume(0, 1);
  perform(delete_topic("orders"));
  create_topic("orders");
  perform(append("orders", numbered(1)));
  EXPECT_FALSE(holds(processed("g", orders, Record{0})));
  consume(0, 0);
  EXPECT_EQ(deliveries(history(), "g", orders, Record{0}), 1);
  EXPECT_THAT(check(history()).findings, IsEmpty());
  EXPECT_TRUE(holds(fetching("g")));
}

TEST_F(Verdicts, ASubscribedTopicCountsThoughItWasNeverRead) {
  for (const char* topic : {"orders", "refunds"}) perform(append(topic, numbered(1)));
  join_alone({"orders", "refunds"});
  consume(0, 0);
  member.close();
  EXPECT_FALSE(holds(drained("g")));
  EXPECT_TRUE(holds(drained("g", {"orders"})));
  EXPECT_FALSE(holds(drained("g", {"ordres"})));
  EXPECT_EQ(unprocessed(history(), "g").size(), 1U);
  EXPECT_THAT(unprocessed(history(), "g", {"orders"}), IsEmpty());
  EXPECT_THAT([&] { unprocessed(history(), "g", {"ordres"}); }, CannotTell("no topic ordres"));
}

TEST_F(Verdicts, AMisspeltGroupPassesNothing) {
  produce({"shop"}, orders, batch({"v"}));
  EXPECT_THAT(check(history(), "h").verdicts,
              testing::Each(testing::Pair(testing::_, Verdict::unknown)));
  EXPECT_THAT([&] { unprocessed(history(), "h"); }, CannotTell("no such group"));
  EXPECT_THAT([&] { deliveries(history(), "h", orders, Record{0}); }, CannotTell("no such group"));
}

TEST_F(Verdicts, AMistypedPartitionHasNoCountOfDeliveries) {
  perform(append("orders", numbered(1)));
  join_alone();
  EXPECT_EQ(deliveries(history(), "g", orders, Record{0}), 0);
  const auto mistyped = [&] { deliveries(history(), "g", {"orders", 1}, Record{0}); };
  EXPECT_THAT(mistyped, CannotTell("nothing has happened on that partition"));
}

TEST_F(Verdicts, OnlyRecordsTrimmedAfterTheGroupCameAreOwed) {
  perform(append("orders", numbered(6)));
  perform(trim(orders, Record{2}));
  join_alone();
  perform(trim(orders, Record{3}));
  consume(3, 5);
  const auto missing = unprocessed(history(), "g");
  ASSERT_EQ(missing.size(), 1U);
  EXPECT_EQ(missing[0].message, "g: record 2 of orders/0 was never processed");
}

TEST_F(Verdicts, ALastMarkerIsNoRecordToBeStuckAt) {
  ScriptedProducer producer(*this, "t");
  transact(producer);
  producer.commit();
  join_alone();
  consume(0, 0);
  for (int generation = 0; generation < 4; ++generation) {
    join_alone();
    member.fetch(orders, 1);
  }
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::passed);
}

TEST_F(Verdicts, LookingUpTheLagIsNoReset) {
  perform(append("orders", numbered(3)));
  join_alone();
  member.committed(orders);
  member.fetch(orders, member.log_edge(orders, false));
  join_alone();
  member.committed(orders);
  member.fetch(orders, member.log_edge(orders, true));
  EXPECT_THAT(events(EventKind::offset_reset),
              testing::ElementsAre(testing::Field(&Event::reason, Reason::earliest)));
}

struct CutVerdicts : Verdicts {
  CutVerdicts() : Verdicts({.max_events = 20}) {}
};

TEST_F(CutVerdicts, ACutHistoryDeniesNothing) {
  join_alone();
  member.close();
  EXPECT_EQ(Watch(node_stopped(1)).check(broker), "it has not happened");
  for (int i = 0; i < 20; ++i) process(i, i);
  EXPECT_THAT(Watch(member_left("g")).check(broker), testing::Optional(HasSubstr("cannot tell")));
  EXPECT_THAT([&] { unprocessed(history(), "g"); }, CannotTell("oldest events"));
}

}  // namespace
}  // namespace mini_broker
