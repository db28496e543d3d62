// The group waits for a revoke callback only until the rebalance timeout.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <vector>

#include "examples/common/group_test.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;

// Collects records, and uploads them when one says "flush" or when its partitions are revoked.
struct Uploader {
  Settings settings;
  Handler upload;
  // What it has no time for is left to the next owner.
  std::size_t uploads_on_revoke = SIZE_MAX;
  std::atomic<int>& collected;

  void operator()(const std::stop_token& stop) const {
    std::vector<support::Received> pending;
    const auto flush = [&](support::Consumer& consumer) {
      support::Positions done;
      for (const auto& record : pending) {
        upload(record);
        done[record.partition] = Offset{record.offset + 1};
      }
      if (!done.empty()) consumer.commit(done);
      pending.clear();
    };
    support::Consumer consumer(support::with(settings, {{"enable.auto.commit", "false"}}),
                               {.revoked =
                                    [&](const auto&) {
                                      pending.resize(std::min(pending.size(), uploads_on_revoke));
                                      flush(consumer);
                                    },
                                .lost = [&](const auto&) { pending.clear(); }});
    consumer.subscribe({"events"});
    while (const auto record = consumer.poll(stop)) {
      pending.push_back(*record);
      ++collected;
      if (record->value == "flush") flush(consumer);
    }
  }
};

class SlowRevoke : public GroupTest {
 protected:
  void run(std::size_t uploads_on_revoke) {
    create_events(1, 10);
    kafka.perform(assign("app", {{"a", {}}, {"b", {{"events", {0}}}}}));
    // The rebalance timeout is max.poll.interval.ms, 300 s, so a's fifth upload passes it.
    kafka.when(processed("app", events0).client("a")).always().then(advance(70s));
    kafka.when(processing("app", events0, Record{5}).client("a"))
        .no_ceiling()
        .optional()
        .then(hold("sixth upload"));

    std::atomic<int> collected = 0;
    auto a = spawn(Uploader{settings_of("a"), handler_of("a"), uploads_on_revoke, collected});
    kafka.eventually("a to collect ten records", [&] { return collected == 10; });

    auto b = spawn(Uploader{settings_of("b"), handler_of("b"), uploads_on_revoke, collected});
    kafka.eventually(delivered(events0, Record{9}).client("b"));
    kafka.topic("events").append({{.value = "flush"}});
    kafka.eventually(drained("app"));
    if (uploads_on_revoke > 5) kafka.eventually(held("sixth upload"));
    kafka.perform(release("sixth upload"));
    wait_for_members(2);
  }
};

TEST_F(SlowRevoke, UnboundedCallbackLosesThePartitionAndGoesOnWriting) {
  run(SIZE_MAX);
  EXPECT_EQ(processed_offsets(events0, "a"), runs({{0, 9}}));
  EXPECT_EQ(processed_offsets(events0, "b"), runs({{0, 10}}));
  EXPECT_THAT(kafka.history(), Evicted("app", "a"));
  EXPECT_THAT(kafka.history(), HasFinding(Check::concurrent_processing));
}

TEST_F(SlowRevoke, BoundedCallbackCommitsInTime) {
  run(3);
  EXPECT_EQ(processed_offsets(events0, "a"), runs({{0, 2}}));
  EXPECT_EQ(processed_offsets(events0, "b"), runs({{3, 10}}));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}
