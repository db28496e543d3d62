// Each check of a group, on a real member that is faulty and on one that is correct.
#include <set>

#include "tests/support/producer.hpp"
#include "tests/unit/consumer_groups/librdkafka_test.hpp"

namespace mini_broker {
namespace {

using testing::ElementsAre;

std::set<Check> failed_checks(const Cluster& cluster) {
  std::set<Check> failed;
  for (const Finding& finding : check(cluster.history()).findings) failed.insert(finding.check);
  return failed;
}

TEST_P(Librdkafka, ACorrectMemberPassesEveryCheckThroughARebalance) {
  kafka.create_topic("orders");
  support::Producer producer(kafka.client_config("writer"));
  producer.produce("orders", numbered(6));
  producer.flush();
  kafka.when(committed("g", first_partition, Record{2})).then(rebalance());
  const auto c1 = start("c1");
  kafka.eventually(drained("g"));
  EXPECT_THAT(offsets(), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(kafka.history(), Rebalanced("g"));
  EXPECT_EQ(revoked, GetParam() == Rebalancing::cooperative ? 0 : 1);
  EXPECT_THAT(check(kafka.history()).verdicts,
              testing::AllOf(testing::SizeIs(12),
                             testing::Each(testing::Pair(testing::_, Verdict::passed))));
}

TEST_P(Librdkafka, StartingFromLatestSkipsRecords) {
  const Topic topic = kafka.create_topic("orders").append(numbered(3));
  const auto c1 = start("c1", {{"auto.offset.reset", "latest"}});
  kafka.eventually(fetching("g"));
  topic.append(numbered(1));
  kafka.eventually(drained("g"));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::skipped_records, Check::lost_processing));
}

TEST_P(Librdkafka, CommittingOneTooManyIsPastTheDelivery) {
  kafka.create_topic("orders").append(numbered(1));
  commit_for = [](const auto& record) {
    return support::Positions{{record.partition, Offset{record.offset + 2}}};
  };
  const auto c1 = start("c1");
  kafka.eventually(committed("g", first_partition, Record{0}));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::commit_past_delivery));
}

TEST_P(Librdkafka, CommittingOnAnothersPartitionIsByANonOwner) {
  kafka.create_topic("orders", {.partitions = 2}).append(0, numbered(1));
  kafka.perform(assign("g", {{"c1", of_orders({0})}, {"ghost", of_orders({1})}}));
  kafka.perform(expect_members("g", 2));
  kafka.perform(add_member("g", "ghost", {"orders"}));
  commit_for = [](const auto& record) {
    return support::Positions{{record.partition, Offset{1}}, {{"orders", 1}, Offset{0}}};
  };
  const auto c1 = start("c1");
  kafka.eventually(committed("g", first_partition, Record{0}));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::commit_by_non_owner));
}

TEST_P(Librdkafka, LostCommitsAreARewind) {
  kafka.create_topic("orders").append(numbered(4));
  kafka.when(committed("g", first_partition, Record{2})).then(lose_commits("g", 2), evict_member());
  const auto c1 = start("c1");
  kafka.eventually(drained("g"));
  EXPECT_THAT(offsets(), ElementsAre(0, 1, 2, 1, 2, 3));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::rewind, Check::duplicate_processing));
}

TEST_P(Librdkafka, ExpiredOffsetsCauseAReset) {
  kafka.create_topic("orders").append(numbered(3));
  kafka.when(committed("g", first_partition, Record{1})).then(expire_offsets(), evict_member());
  const auto c1 = start("c1");
  kafka.eventually(drained("g"));
  EXPECT_THAT(offsets(), ElementsAre(0, 1, 0, 1, 2));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::offset_reset, Check::duplicate_processing));
}

TEST_P(Librdkafka, NeverGettingPastARecordIsStuck) {
  kafka.create_topic("orders").append(numbered(1));
  const Rule evictions =
      kafka.when(about_to_commit("g", first_partition, Record{0})).always().then(evict_member());
  const auto c1 = start("c1");
  kafka.eventually(fired(evictions, 3));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::stuck_group, Check::duplicate_processing));
}

TEST_P(Librdkafka, WorkingBackwardsIsOutOfOrder) {
  kafka.create_topic("orders").append(numbered(2));
  work_for = [](Record record) { return record == Record{0} ? Record{1} : Record{0}; };
  const auto c1 = start("c1");
  kafka.eventually(drained("g"));
  EXPECT_THAT(failed_checks(kafka), ElementsAre(Check::out_of_order_processing));
}

TEST_P(Librdkafka, AZombieWorksBesideTheNewOwnerAndCannotCommit) {
  kafka.create_topic("orders").append(numbered(3));
  kafka.when(processing("g", first_partition, Record{1}))
      .no_ceiling()
      .then(hold("stall"), evict_member());
  const auto c1 = start("c1");
  kafka.eventually(held("stall"));
  const auto c2 = start("c2");
  kafka.eventually(drained("g"));
  kafka.perform(release("stall"));
  kafka.eventually(has_members("g", 2));
  kafka.eventually(fetching("g"));
  EXPECT_THAT(failed_checks(kafka),
              ElementsAre(Check::duplicate_processing, Check::concurrent_processing));
  EXPECT_EQ(kafka.committed_offset("g", first_partition), Offset{3});
}

}  // namespace
}  // namespace mini_broker
