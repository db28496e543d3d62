// A consumer that commits in batches must also commit when its partitions are revoked.
#include <string>

#include "examples/common/group_test.hpp"
#include "indexer.hpp"

using namespace mini_broker;

class RebalanceInMidBatch : public GroupTest {
 protected:
  void run(bool commit_on_revoke) {
    create_events(1, 20);
    kafka.when(processed("app", events0, Record{14})).then(rebalance());

    auto running = spawn(Indexer{.settings = settings_of("c1"),
                                 .index = handler_of("c1"),
                                 .commit_every = 10,
                                 .commit_on_revoke = commit_on_revoke});
    kafka.eventually(drained("app"));
  }
};

TEST_F(RebalanceInMidBatch, RepeatsTheBatchWithoutACommitOnRevoke) {
  run(false);
  EXPECT_EQ(processed_offsets(events0), runs({{0, 14}, {10, 19}}));
  EXPECT_THAT(kafka.history(), HasFinding(Check::duplicate_processing));
}

TEST_F(RebalanceInMidBatch, RepeatsNothingWithACommitOnRevoke) {
  run(true);
  EXPECT_EQ(processed_offsets(events0), runs({{0, 19}}));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}

class OneOfThreeLeaves : public GroupTest {
 protected:
  static constexpr int partitions = 6;

  // On every partition, records 0 to 2 are committed when c3 leaves, and 3 and 4 only processed.
  void run(bool commit_on_revoke) {
    create_events(partitions, 5);
    kafka.perform(expect_members("app", 3));
    const auto start = [&](const std::string& name) {
      return spawn(Indexer{.settings = settings_of(name),
                           .index = handler_of(name),
                           .commit_every = 3,
                           .commit_on_revoke = commit_on_revoke});
    };
    auto c1 = start("c1");
    auto c2 = start("c2");
    auto c3 = start("c3");
    for (int partition = 0; partition < partitions; ++partition) {
      kafka.eventually(processed("app", {"events", partition}, Record{4}));
    }

    c3.stop();
    kafka.eventually(
        assigned("app", {{"c1", {{"events", {0, 1, 2}}}}, {"c2", {{"events", {3, 4, 5}}}}}));
    append_to_each(1);
    kafka.eventually(drained("app"));
  }
};

// An eager rebalance revokes everything, so even the partitions that stay put repeat.
TEST_F(OneOfThreeLeaves, EveryPartitionRepeatsWithoutACommitOnRevoke) {
  run(false);
  for (int partition = 0; partition < partitions; ++partition) {
    EXPECT_EQ(processed_offsets({"events", partition}), runs({{0, 4}, {3, 5}})) << partition;
  }
  EXPECT_THAT(kafka.history(), HasFinding(Check::duplicate_processing));
}

TEST_F(OneOfThreeLeaves, NothingRepeatsWithACommitOnRevoke) {
  run(true);
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}
