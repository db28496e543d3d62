// Auto-commit commits what was polled, whether or not it was handled.
#include "examples/common/group_test.hpp"
#include "notifier.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;

class CrashInTheHandler : public GroupTest {
 protected:
  void run(Settings settings, Notifier::AfterEach after_each, Record last_committed) {
    create_events(1, 10);
    kafka.when(processing("app", events0, Record{5})).then(hold("handler"));
    settings["auto.commit.interval.ms"] = "10";

    auto a = spawn(Notifier{settings_of("a", settings), handler_of("a"), after_each});
    kafka.eventually(held("handler"));
    kafka.eventually(committed("app", events0, last_committed));
    kafka.perform(crash("a"));
    kafka.perform(advance(45s));

    auto b = spawn(Notifier{settings_of("b", settings), handler_of("b"), after_each});
    kafka.eventually(drained("app"));
  }
};

TEST_F(CrashInTheHandler, AutomaticStoreLosesTheRecord) {
  run({}, Notifier::AfterEach::nothing, Record{5});
  EXPECT_EQ(processed_offsets(events0), runs({{0, 4}, {6, 9}}));
  EXPECT_THAT(kafka.history(), HasFinding(Check::lost_processing));
}

TEST_F(CrashInTheHandler, StoringAfterTheHandlerKeepsIt) {
  run({{"enable.auto.offset.store", "false"}}, Notifier::AfterEach::store, Record{4});
  EXPECT_EQ(processed_offsets(events0), runs({{0, 9}}));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}

using StockSettings = GroupTest;

// Takes five seconds, which is the default auto.commit.interval.ms.
TEST_F(StockSettings, EvictionRepeatsEverythingSinceTheLastCommit) {
  kafka.create_topic("events").append(numbered(10));
  kafka.perform(commit("app", events0, Offset{2}));  // or `latest` would skip all ten
  kafka.when(about_to_commit("app", events0, Record{4}))
      .fail_earlier_commits()
      .then(evict_member());

  const Settings stock{{"bootstrap.servers", kafka.bootstrap("a")}, {"group.id", "app"}};
  auto running = spawn(Notifier{stock, handler_of("a")});

  kafka.eventually(processed("app", events0, Record{9}));
  EXPECT_THAT(processed_offsets(events0), testing::ElementsAre(2, 3, 4, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(kafka.history(), HasFinding(Check::duplicate_processing));
}
