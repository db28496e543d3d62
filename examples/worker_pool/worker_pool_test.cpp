#include "worker_pool.hpp"

#include <string>

#include "examples/common/group_test.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;
using testing::UnorderedElementsAre;

class OneWorkerIsSlow : public GroupTest {
 protected:
  Spawned start(const std::string& name, WorkerPool::Store store) {
    return spawn(WorkerPool{.settings = settings_of(name, {{"auto.commit.interval.ms", "10"}}),
                            .work = handler_of(name),
                            .store = store});
  }

  // One worker stops inside record 4, and the others finish everything else up to record 7.
  void start_and_stall(WorkerPool::Store store) {
    create_events(1, 10);
    kafka.when(processing("app", events0, Record{4}).client("first"))
        .deliver_through(Record{7})
        .then(hold("slow worker"));

    first_ = start("first", store);
    kafka.eventually(held("slow worker"));
    for (const int offset : {0, 1, 2, 3, 5, 6, 7}) {
      kafka.eventually(processed("app", events0, Record{offset}));
    }
  }

  void crash_and_replace(WorkerPool::Store store) {
    kafka.perform(crash("first"));
    kafka.perform(advance(45s));
    second_ = start("second", store);
    kafka.eventually(drained("app"));
  }

 private:
  Spawned first_;
  Spawned second_;
};

TEST_F(OneWorkerIsSlow, StoringTheHighestOffsetLosesItsRecordInACrash) {
  start_and_stall(WorkerPool::Store::highest_finished);
  kafka.eventually(committed("app", events0, Record{7}));
  crash_and_replace(WorkerPool::Store::highest_finished);
  kafka.eventually(processed("app", events0, Record{8}));

  EXPECT_THAT(processed_offsets(events0), UnorderedElementsAre(0, 1, 2, 3, 5, 6, 7, 8, 9));
  EXPECT_THAT(kafka.history(), HasFinding(Check::lost_processing));
}

// Records 5 to 7 come twice, which is the price of at-least-once.
TEST_F(OneWorkerIsSlow, StoringTheFinishedPrefixLosesNothingInACrash) {
  start_and_stall(WorkerPool::Store::finished_prefix);
  kafka.eventually(committed("app", events0, Record{3}));
  crash_and_replace(WorkerPool::Store::finished_prefix);

  EXPECT_THAT(processed_offsets(events0, "second"), UnorderedElementsAre(4, 5, 6, 7, 8, 9));
  EXPECT_THAT(kafka.history(), ProcessedAtLeastOnce("app"));
}

TEST_F(OneWorkerIsSlow, CommitWaitsForItAndThenCatchesUp) {
  start_and_stall(WorkerPool::Store::finished_prefix);
  kafka.eventually(committed("app", events0, Record{3}));
  EXPECT_EQ(kafka.committed_offset("app", events0), Offset{4});

  kafka.perform(release("slow worker"));
  kafka.eventually(drained("app"));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  EXPECT_THAT(kafka.history(), HasFinding(Check::out_of_order_processing));
}
