// Kafka checks a commit's member and generation, but neither its ownership nor its direction.
#include <atomic>
#include <future>
#include <stop_token>
#include <string>

#include "examples/common/group_test.hpp"

using namespace mini_broker;

// Exports each record in the background, one after the other, while it keeps polling.
struct Exporter {
  Settings settings;
  Handler send;
  // librdkafka refuses to store an offset of a partition that has gone. It commits any.
  bool stores = false;
  std::atomic<int>& finished;

  void operator()(const std::stop_token& stop) const {
    support::Consumer consumer(
        support::with(settings, {{"enable.auto.offset.store", "false"},
                                 {"enable.auto.commit", stores ? "true" : "false"},
                                 {"auto.commit.interval.ms", "10"}}));
    consumer.subscribe({"events"});
    std::future<void> last;
    while (const auto record = consumer.poll(stop)) {
      last = std::async(std::launch::async, [&, record, previous = std::move(last)]() mutable {
        if (previous.valid()) previous.get();
        send(*record);
        stores ? consumer.store(*record) : consumer.commit(*record);
        ++finished;
      });
    }
  }
};

class WorkerFinishesAfterRevoke : public GroupTest {
 protected:
  void run(bool stores) {
    create_events(1, 5);
    const Assignment moved{{"a", {}}, {"b", {{"events", {0}}}}};
    kafka.perform(assign("app", moved));
    kafka.when(processed("app", events0, Record{4})).then(hold("worker"));

    std::atomic<int> by_a = 0;
    std::atomic<int> by_b = 0;
    auto a = spawn(Exporter{settings_of("a"), handler_of("a"), stores, by_a});
    kafka.eventually(held("worker"));
    kafka.eventually(committed("app", events0, Record{3}));

    auto b = spawn(Exporter{settings_of("b"), handler_of("b"), stores, by_b});
    kafka.eventually(assigned("app", moved));
    append_to_each(15);
    kafka.eventually(drained("app"));

    kafka.perform(release("worker"));
    kafka.eventually("a to finish record 4", [&] { return by_a == 5; });
    offset_after_late_worker = kafka.committed_offset("app", events0).value_or(Offset{});

    b.stop();
    append_to_each(1);
    kafka.eventually(drained("app"));
  }

  Offset offset_after_late_worker;
};

TEST_F(WorkerFinishesAfterRevoke, ItsCommitRewindsTheGroup) {
  run(/*stores=*/false);
  EXPECT_EQ(offset_after_late_worker, Offset{5});
  EXPECT_EQ(processed_offsets(events0), runs({{0, 4}, {4, 19}, {5, 20}}));
  EXPECT_THAT(kafka.history(), HasFinding(Check::rewind));
  EXPECT_THAT(kafka.history(), HasFinding(Check::commit_by_non_owner));
}

// The one record that was in flight still comes twice.
TEST_F(WorkerFinishesAfterRevoke, ItsStoreIsRefused) {
  run(/*stores=*/true);
  EXPECT_EQ(offset_after_late_worker, Offset{20});
  EXPECT_EQ(processed_offsets(events0), runs({{0, 4}, {4, 20}}));
  EXPECT_THAT(kafka.history(), testing::Not(HasFinding(Check::rewind)));
  EXPECT_THAT(kafka.history(), testing::Not(HasFinding(Check::commit_by_non_owner)));
}
