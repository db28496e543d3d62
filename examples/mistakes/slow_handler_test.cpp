// A handler that outlasts max.poll.interval.ms. That timer is the client's, so real time passes.
#include <future>
#include <stop_token>

#include "examples/common/group_test.hpp"
#include "notifier.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;

// Handles each record on another thread, and meanwhile polls with its partition paused. This one
// is its group's only member. With more, it must also pause what it is assigned in the meantime.
struct PatientNotifier {
  Settings settings;
  Handler notify;

  void operator()(const std::stop_token& stop) const {
    support::Consumer consumer(settings);
    consumer.subscribe({"events"});
    while (const auto record = consumer.poll(stop)) {
      const auto partitions = consumer.assignment();
      consumer.pause(partitions);
      auto work = std::async(std::launch::async, notify, *record);
      while (work.wait_for(10ms) != std::future_status::ready) consumer.poll(0ms);
      work.get();
      consumer.commit(*record);
      consumer.resume(partitions);
    }
  }
};

class SlowHandler : public GroupTest {
 protected:
  SlowHandler() : GroupTest({.config = {{"group.min.session.timeout.ms", "1000"}}}) {}

  void SetUp() override { create_events(1, 2); }

  Settings one_second_limit() {
    return settings_of("a", {{"max.poll.interval.ms", "1000"},
                             {"session.timeout.ms", "1000"},
                             {"enable.auto.commit", "false"}});
  }
};

TEST_F(SlowHandler, BlockingThePollLoopNeverGetsPastTheRecord) {
  // Record 1 always takes until the client gives up and leaves.
  const Rule slow = kafka.when(processing("app", events0, Record{1})).always().then(hold("slow"));
  kafka.when(member_left("app")).always().then(release("slow"));
  auto running = spawn(Notifier{one_second_limit(), handler_of("a"), Notifier::AfterEach::commit});

  kafka.eventually(fired(slow, 4));
  EXPECT_THAT(processed_offsets(events0), testing::ElementsAre(0, 1, 1, 1));
  EXPECT_EQ(kafka.committed_offset("app", events0), Offset{1});
  EXPECT_THAT(kafka.history(), HasFinding(Check::stuck_group));
}

TEST_F(SlowHandler, PausingAndPollingGetsPastIt) {
  kafka.when(processing("app", events0, Record{1})).always().then(delay(2s));
  auto running = spawn(PatientNotifier{one_second_limit(), handler_of("a")});

  kafka.eventually(drained("app"));
  EXPECT_THAT(processed_offsets(events0), testing::ElementsAre(0, 1));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}
