#include <algorithm>

#include <mini_broker/json.hpp>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/core/groups/assignors.hpp"
#include "protocol/messages/api_versions.hpp"
#include "tests/unit/share_groups/share_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;

TEST_F(ShareTest, ALockEndsOnTheClusterClockUnlessItIsRenewed) {
  EXPECT_EQ(a.fetch(2), "0-1 x1");
  script.perform(advance(29'999ms));
  EXPECT_EQ(a.acknowledge(0, 0, AcknowledgeType::renew), ErrorCode::none);
  EXPECT_EQ(b.fetch(), "2-5 x1");
  const auto waiting = b.send_fetch(500, 60'000);
  EXPECT_FALSE(waiting.arrived());
  script.perform(advance(1ms));
  EXPECT_EQ(Worker::text_of(waiting.get()), "1-1 x2");
  EXPECT_EQ(a.acknowledge(1, 1), ErrorCode::invalid_record_state);
  EXPECT_EQ(a.acknowledge(0, 0), ErrorCode::none);
  EXPECT_THAT(script.transcript(),
              HasSubstr("g: a lost its lock on record 1 of jobs/0 (lock timed out)"));
}

TEST_F(ShareTest, AQuotaCapsAFetchAndAThrottledOneLocksNothing) {
  a.fetch();
  for (int batch = 0; batch < 2; ++batch)
    script.perform(append("jobs", {{.value = std::string(6000, 'v')}}));
  script.perform(set_quota({{"consumer_byte_rate", "1000"}}, "a"));
  EXPECT_EQ(a.fetch(), "6-6 x1");
  const auto throttled = a.send_fetch().get();
  EXPECT_EQ(Worker::text_of(throttled), "");
  EXPECT_GT(throttled.throttle_time_ms, 0);
  const auto next = a.send_fetch();
  EXPECT_FALSE(next.arrived());
  EXPECT_EQ(b.fetch(), "7-7 x1");
  script.perform(advance(Millis{throttled.throttle_time_ms}));
  EXPECT_TRUE(next.arrived());
}

TEST(ShareGroups, AreOnByDefaultFromKafka42) {
  const auto is_on = [](const std::string& release, const Settings& config) {
    Script script{{.config = config, .kafka_version = release}};
    script.create_topic("jobs");
    const bool joined = Worker(script, "a").heartbeat().error_code == ErrorCode::none;
    const auto features =
        script.call({"c"}, protocol::ApiVersionsRequest{"a", "1"}).finalized_features;
    EXPECT_EQ(
        std::ranges::any_of(features, [](const auto& one) { return one.name == "share.version"; }),
        joined);
    EXPECT_EQ(
        blocker_lines(find_blockers(script.broker)).find("share.version=1") == std::string::npos,
        joined);
    return joined;
  };
  EXPECT_TRUE(is_on("4.2", {}));
  EXPECT_FALSE(is_on("4.2", {{"share.version", "0"}}));
  EXPECT_FALSE(is_on("4.1", {}));
  EXPECT_TRUE(is_on("4.1", {{"share.version", "1"}}));
  EXPECT_TRUE(is_on("4.1", {{"group.share.enable", "true"}}));
  EXPECT_THROW(is_on("4.0", {{"share.version", "1"}}), UsageError);
}

TEST_F(ShareTest, DrainedOnceEveryRecordIsFinishedInAnyOrder) {
  a.fetch(3);
  b.fetch();
  b.acknowledge(3, 5);
  a.acknowledge(0, 0, AcknowledgeType::reject);
  a.acknowledge(1, 1, AcknowledgeType::release);
  EXPECT_FALSE(script.holds(drained("g")));
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              Contains(HasSubstr("a has not acknowledged record 2 of jobs/0")));
  const Snapshot before = snapshot_from_json(to_json(script.broker.snapshot()));
  EXPECT_EQ(before.groups.at("g").committed.at(jobs), 1);
  a.acknowledge(2, 2);
  EXPECT_EQ(b.fetch(), "1-1 x2");
  b.acknowledge(1, 1);
  EXPECT_TRUE(script.holds(drained("g")));
  EXPECT_THAT(diff(before, script.broker.snapshot()),
              Contains("group g record 2 of jobs/0: locked by a, delivery count 1 -> none"));
}

TEST_F(ShareTest, AGroupThatStartsAtTheEndIsNotDrainedAndSaysWhy) {
  script.perform(configure_group("g", {{"share.auto.offset.reset", "latest"}}));
  EXPECT_EQ(a.fetch(), "");
  EXPECT_FALSE(script.holds(drained("g")));
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              Contains(HasSubstr("share.auto.offset.reset")));
}

TEST_F(ShareTest, ACommitStartsItAnew) {
  a.fetch();
  script.perform(commit("g", jobs, Offset{4}));
  EXPECT_EQ(b.fetch(), "4-5 x1");
}

TEST(ShareGroups, WhatATestSetsUpFirstIsKept) {
  Script script;
  script.create_topic("jobs");
  script.perform(append("jobs", numbered(3)));
  script.perform(commit("g", {"jobs", 0}, Offset{1}));
  script.perform(add_member("g", "played", {"jobs"}));
  Worker worker(script, "a");
  EXPECT_EQ(worker.heartbeat().error_code, ErrorCode::none);
  EXPECT_TRUE(script.holds(has_members("g", 2)));
  EXPECT_FALSE(script.holds(fetching("g")));
  EXPECT_EQ(worker.fetch(), "1-2 x1");
  EXPECT_TRUE(script.holds(fetching("g")));
}

TEST_F(ShareTest, AClosedConnectionCountsAsADeliveryAndANewLeaderDoesNot) {
  a.fetch();
  a.hang_up();
  EXPECT_EQ(b.fetch(), "0-5 x2");
  script.perform(move_leader(jobs));
  EXPECT_EQ(a.fetch(), "0-5 x2");
}

TEST_F(ShareTest, ARuleHoldsRecordsBackAndExpiresTheLockUnderAnAcknowledgement) {
  script.when(about_to_acknowledge("g", jobs, Record{2}), {expire_locks()});
  EXPECT_EQ(a.fetch(), "0-2 x1");
  EXPECT_EQ(a.acknowledge(0, 2), ErrorCode::invalid_record_state);
  EXPECT_EQ(b.fetch(), "0-2 x2, 3-5 x1");
  EXPECT_TRUE(script.holds(released("g", jobs, Record{1})));
  EXPECT_THROW(script.perform(expire_locks("g", jobs, Record{9})), UsageError);
}

TEST_F(ShareTest, AReplyIsHeldAfterItsAcknowledgementsAreApplied) {
  script.when(acknowledged("g"), {hold("gate")});
  a.fetch();
  const auto reply = a.send_acknowledge(0, 5, AcknowledgeType::accept);
  EXPECT_TRUE(script.holds(drained("g")));
  EXPECT_FALSE(reply.arrived());
  script.perform(release("gate"));
  EXPECT_EQ(reply.error(), ErrorCode::none);
}

TEST_F(ShareTest, ARuleFailsAFetchBeforeItAcquires) {
  script.when(about_to_deliver("g", jobs, Record{0}), {fail("NOT_LEADER_OR_FOLLOWER")});
  EXPECT_EQ(a.send_fetch().error(), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(b.fetch(), "0-5 x1");
}

TEST_F(ShareTest, AnEvictedMemberRejoins) {
  script.when(delivered("g", jobs, Record{0}), {evict_member()});
  a.fetch();
  EXPECT_EQ(a.heartbeat().error_code, ErrorCode::unknown_member_id);
  EXPECT_EQ(a.acknowledge(0, 0), ErrorCode::none);
  EXPECT_EQ(a.heartbeat().assignment.value().topic_partitions.size(), 1);
}

TEST_F(ShareTest, ATopicThatIsMadeAgainStartsAnew) {
  a.fetch();
  script.perform(delete_topic("jobs"));
  script.create_topic("jobs", 1, 3);
  script.perform(append("jobs", numbered(2)));
  script.perform(advance(31s));
  EXPECT_EQ(b.heartbeat().assignment.value().topic_partitions.at(0).topic_id,
            script.broker.topics.require("jobs").id);
  EXPECT_EQ(b.fetch(), "0-1 x1");
}

TEST_F(ShareTest, CompactedRecordsDoNotKeepItFromDraining) {
  script.perform(configure_topic("jobs", {{"cleanup.policy", "compact"}}));
  for (int i = 0; i < 3; ++i) script.perform(append("jobs", {{.key = "k", .value = "v"}}));
  a.fetch(7);
  a.hang_up();
  script.perform(compact("jobs"));
  for (int round = 0; round < 3; ++round) {
    for (const RecordRun& run : Worker::runs_in(b.send_fetch().get()))
      b.acknowledge(run.first, run.last);
  }
  EXPECT_TRUE(script.holds(drained("g")));
}

TEST_F(ShareTest, ASessionHasALimitOnItsPartitions) {
  protocol::ShareFetchRequest request{.group_id = "g", .member_id = "x", .topics = {{}}};
  for (int i = 0; i <= 10'000; ++i) request.topics[0].partitions.push_back({i});
  EXPECT_FALSE(script.send({"x"}, request).arrived());
  EXPECT_THAT(script.transcript(), HasSubstr("more than 10000 partitions in a share session"));
}

TEST(ShareGroups, ANodeHasALimitOnItsSessions) {
  Script script(
      {.config = {{"group.share.max.share.sessions", "1"}, {"group.share.max.size", "1"}}});
  script.create_topic("jobs");
  Worker first(script, "a");
  Worker second(script, "b");
  first.fetch();
  const auto refused = second.send_fetch(1, 500);
  script.wait(500ms);
  EXPECT_EQ(refused.error(), ErrorCode::share_session_limit_reached);
  first.hang_up();
  second.hang_up();
  EXPECT_EQ(second.send_fetch().get().error_code, ErrorCode::none);
}

TEST(ShareGroups, EveryPartitionAndEverySubscriberGetsAnEvenShare) {
  for (int members = 1; members <= 9; ++members) {
    for (int count = 1; count <= 9; ++count) {
      // All had the same partition before.
      const std::vector<Subscriber> subscribers(members, {{"t"}, {{"t", {0}}}});
      std::vector<int> readers(count);
      std::vector<int> loads;
      for (const Partitions& share : assign_shared(subscribers, {{"t", count}})) {
        loads.push_back(std::ssize(share.at("t")));
        for (const int number : share.at("t")) ++readers.at(number);
      }
      EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), 1);
      EXPECT_THAT(readers, testing::Each((members + count - 1) / count));
    }
  }
}

}  // namespace
}  // namespace mini_broker
