// Group points and actions on real members.
#include "tests/unit/consumer_groups/librdkafka_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST_P(Librdkafka, SpeaksTheChosenProtocol) {
  kafka.create_topic("orders");
  const auto c1 = start("c1");
  kafka.eventually(fetching("g"));
  const char* assignors[] = {"range", "cooperative-sticky", "uniform"};
  EXPECT_EQ(kafka.snapshot().groups.at("g").assignor, assignors[static_cast<int>(GetParam())]);
}

TEST_P(Librdkafka, EvictionBeforeACommitRepeatsExactlyThatRecord) {
  kafka.create_topic("orders").append(numbered(10));
  kafka.when(about_to_commit("g", first_partition, Record{4})).then(evict_member());
  const auto c1 = start("c1");
  kafka.eventually(committed("g", first_partition, Record{9}));
  EXPECT_THAT(offsets(), ElementsAre(0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(kafka.history(), Evicted("g", "c1"));
}

TEST_P(Librdkafka, PassesEveryGroupPointInTurn) {
  kafka.create_topic("orders").append(numbered(1));
  const std::vector<std::pair<std::string, Point>> phases{
      {"joining", member_joining("g", "c1")},
      {"started", rebalance_started("g")},
      {"assigning", about_to_assign("g")},
      {"stable", group_stable("g")},
      {"delivering", about_to_deliver("g", first_partition, Record{0})},
      {"processing", processing("g", first_partition, Record{0})},
      {"processed", processed("g", first_partition, Record{0})},
      {"committing", about_to_commit("g", first_partition, Record{0})},
      {"committed", committed("g", first_partition, Record{0})}};
  for (const auto& [gate, point] : phases) kafka.when(point).then(hold(gate));
  auto c1 = start("c1");
  for (const auto& [gate, point] : phases) {
    kafka.eventually(held(gate));
    for (const auto& [other, unused] : phases) {
      EXPECT_EQ(kafka.why_not(held(other)).has_value(), other != gate) << other << " at " << gate;
    }
    kafka.perform(release(gate));
  }
  kafka.require(delivered("g", first_partition, Record{0}));
  c1.stop();
  kafka.eventually(member_left("g", "c1"));
}

TEST_P(Librdkafka, FollowsEachDictatedAssignment) {
  kafka.create_topic("orders", {.partitions = 3});
  const Assignment one{{"c1", of_orders({0})}, {"c2", of_orders({1, 2})}};
  const Assignment other{{"c1", of_orders({1, 2})}, {"c2", of_orders({0})}};
  kafka.perform(assign("g", one));
  const auto c1 = start("c1");
  const auto c2 = start("c2");
  kafka.eventually(assigned("g", one));
  kafka.perform(assign("g", other));
  kafka.eventually(assigned("g", other));
  kafka.eventually(fetching("g"));
}

TEST_P(Librdkafka, APlayedMemberKeepsAPartitionUntilItLeaves) {
  kafka.create_topic("orders", {.partitions = 2});
  const auto c1 = start("c1");
  kafka.eventually(fetching("g"));
  const Assignment shared{{"c1", of_orders({1})}, {"ghost", of_orders({0})}};
  kafka.perform(assign("g", shared));
  kafka.perform(add_member("g", "ghost"));
  kafka.eventually(assigned("g", shared));
  EXPECT_GE(revoked, 1);
  kafka.perform(remove_member("g", "ghost"));
  kafka.topic("orders").append(0, numbered(2));
  kafka.eventually(drained("g"));
  EXPECT_THAT(offsets(), ElementsAre(0, 1));
}

TEST_P(Librdkafka, ASilentMemberLosesItsPartitionsAtItsSessionTimeoutAndComesBack) {
  kafka.create_topic("orders", {.partitions = 2});
  kafka.perform(expect_members("g", 2));
  const auto c1 = start("c1");
  const auto c2 = start("c2");
  kafka.eventually(assigned("g", {{"c1", of_orders({0})}, {"c2", of_orders({1})}}));
  // librdkafka 2.0.2 never lets go of a partition that it loses during its offset lookup.
  kafka.eventually(fetching("g"));
  kafka.perform(silence("c2"));
  kafka.perform(advance(45s));
  kafka.eventually(assigned("g", {{"c1", of_orders({0, 1})}}));
  kafka.perform(restore("c2"));
  // A cooperative group takes a second round, and librdkafka 2.0.2 can hang if closed during that.
  kafka.eventually("c2 to own a partition again", [&] {
    const Assignment members = kafka.snapshot().groups.at("g").members;
    return members.contains("c2") && !members.at("c2").empty();
  });
  kafka.eventually(fetching("g"));
}

TEST_P(Librdkafka, ACrashedMembersRecordGoesToTheOther) {
  kafka.create_topic("orders").append(numbered(4));
  kafka.perform(expect_members("g", 2));
  kafka.perform(assign("g", {{"c1", of_orders({0})}, {"c2", {}}}));
  kafka.when(about_to_commit("g", first_partition, Record{1})).then(crash(), advance(45s));
  const auto c1 = start("c1");
  const auto c2 = start("c2");
  kafka.eventually(drained("g"));
  EXPECT_THAT(offsets(), ElementsAre(0, 1, 1, 2, 3));
}

TEST_P(Librdkafka, CarriesOnAtANewCoordinator) {
  kafka.create_topic("orders");
  const auto c1 = start("c1");
  kafka.eventually(fetching("g"));
  kafka.when(coordinator_moved("g")).then(add_member("g", "ghost"));
  kafka.perform(move_coordinator("g"));
  kafka.eventually(has_members("g", 2));
}

TEST_P(Librdkafka, AStaticMemberRestartsWithoutARebalance) {
  kafka.create_topic("orders");
  auto c1 = start("c1", {{"group.instance.id", "pod-1"}});
  kafka.eventually(fetching("g"));
  c1.stop();
  kafka.topic("orders").append(numbered(1));
  c1 = start("c1", {{"group.instance.id", "pod-1"}});
  kafka.eventually(drained("g"));
  EXPECT_THAT(kafka.history(), testing::Not(Rebalanced("g")));
}

TEST_P(Librdkafka, APatternPicksUpANewTopic) {
  kafka.create_topic("orders");
  const auto c1 = start("c1", {}, "^ord.*");
  kafka.eventually(fetching("g"));
  kafka.create_topic("ordinals");
  kafka.eventually(assigned("g", {{"c1", {{"orders", {0}}, {"ordinals", {0}}}}}));
}

TEST_P(Librdkafka, MembersComeAndGoInQuickSuccession) {
  kafka.create_topic("orders", {.partitions = 6});
  std::vector<Spawned> members;
  for (const char* name : {"c1", "c2", "c3", "c4"}) members.push_back(start(name));
  kafka.eventually(has_members("g", 4));
  // Not by closing: in the middle of a rebalance, librdkafka may close without leaving.
  for (const char* name : {"c2", "c3", "c4"}) {
    kafka.perform(crash(name));
    kafka.perform(evict_member("g", name));
  }
  kafka.eventually(assigned("g", {{"c1", of_orders({0, 1, 2, 3, 4, 5})}}));
}

TEST_P(Librdkafka, SharesAGroupWithAClassicMemberThatComesFirstAndStaysLast) {
  kafka.create_topic("orders", {.partitions = 2});
  const std::string strategy =
      GetParam() == Rebalancing::cooperative ? "cooperative-sticky" : "range";
  const auto old = start_with(
      support::with(kafka.client_config("old"), {{"partition.assignment.strategy", strategy}}));
  kafka.eventually(fetching("g"));
  const Assignment shared{{"old", of_orders({0})}, {"new", of_orders({1})}};
  kafka.perform(assign("g", shared));
  auto newer = start("new");
  kafka.eventually(assigned("g", shared));
  kafka.topic("orders").append(0, numbered(1)).append(1, numbered(1));
  kafka.eventually(drained("g"));
  newer.stop();
  kafka.eventually(assigned("g", {{"old", of_orders({0, 1})}}));
  EXPECT_EQ(kafka.snapshot().groups.at("g").assignor, strategy);
}

INSTANTIATE_TEST_SUITE_P(Groups, Librdkafka,
                         testing::ValuesIn(rebalancings_of_librdkafka(rd_kafka_version())),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mini_broker
