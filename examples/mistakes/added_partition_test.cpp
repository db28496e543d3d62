// A new partition has no committed offset, so auto.offset.reset applies to it.
#include <string>

#include "examples/common/group_test.hpp"
#include "notifier.hpp"

using namespace mini_broker;

class AddedPartition : public GroupTest {
 protected:
  const TopicPartition added{"events", 1};

  void run(const std::string& reset) {
    create_events(1, 0);
    auto running = spawn(
        Notifier{settings_of("a", {{"auto.offset.reset", reset}, {"enable.auto.commit", "false"}}),
                 handler_of("a"), Notifier::AfterEach::commit});
    kafka.eventually(fetching("app"));

    // A producer learns of the partition before the consumer does.
    kafka.perform(stale_metadata("a"));
    kafka.perform(add_partitions("events", 1));
    kafka.topic("events").append(1, numbered(5));
    kafka.perform(fresh_metadata("a"));

    kafka.eventually(assigned("app", {{"a", {{"events", {0, 1}}}}}));
    kafka.eventually(fetching("app"));
    kafka.topic("events").append(1, numbered(1));
    kafka.eventually(drained("app"));
  }
};

TEST_F(AddedPartition, LatestSkipsItsFirstRecords) {
  run("latest");
  EXPECT_EQ(processed_offsets(added), runs({{5, 5}}));
  EXPECT_THAT(kafka.history(), HasFinding(Check::skipped_records));
}

TEST_F(AddedPartition, EarliestReadsThemAll) {
  run("earliest");
  EXPECT_EQ(processed_offsets(added), runs({{0, 5}}));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}
