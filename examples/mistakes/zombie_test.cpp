// A refused commit is how an evicted member learns that its records belong to another.
#include <stop_token>
#include <vector>

#include "examples/common/group_test.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;

// Takes all the records that have arrived, and works through them between two polls.
struct Mailer {
  Settings settings;
  Handler mail;
  bool checks_commits = true;

  void operator()(const std::stop_token& stop) const {
    support::Consumer consumer(support::with(settings, {{"enable.auto.commit", "false"}}));
    consumer.subscribe({"events"});
    while (const auto first = consumer.poll(stop)) {
      std::vector batch{*first};
      while (const auto next = consumer.poll(0ms)) batch.push_back(*next);
      for (const auto& record : batch) {
        mail(record);
        const support::Error error = consumer.commit(record);
        if (checks_commits && means_eviction(error)) break;
      }
    }
  }

  static bool means_eviction(support::Error error) {
    return error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
           error == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
           error == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
  }
};

class EvictedInMidBatch : public GroupTest {
 protected:
  void run(bool checks_commits) {
    create_events(1, 10);
    kafka.when(processed("app", events0, Record{4}))
        .no_ceiling()
        .then(hold("stall"), evict_member());
    auto a = spawn(Mailer{settings_of("a"), handler_of("a"), checks_commits});
    kafka.eventually(held("stall"));

    auto b = spawn(Mailer{settings_of("b"), handler_of("b"), checks_commits});
    kafka.eventually(drained("app"));
    kafka.perform(release("stall"));
    wait_for_members(2);

    EXPECT_EQ(processed_offsets(events0, "b"), runs({{4, 9}}));
    EXPECT_EQ(kafka.committed_offset("app", events0), Offset{10});
  }
};

TEST_F(EvictedInMidBatch, IgnoringCommitErrorsRepeatsTheNewOwnersWork) {
  run(/*checks_commits=*/false);
  EXPECT_EQ(processed_offsets(events0, "a"), runs({{0, 9}}));
  EXPECT_THAT(kafka.history(), HasFinding(Check::concurrent_processing));
}

// Record 4 was mailed and never committed, so it still comes twice.
TEST_F(EvictedInMidBatch, CheckingThemDropsTheRestOfTheBatch) {
  run(/*checks_commits=*/true);
  EXPECT_EQ(processed_offsets(events0, "a"), runs({{0, 4}}));
  EXPECT_THAT(kafka.history(), testing::Not(HasFinding(Check::concurrent_processing)));
}
