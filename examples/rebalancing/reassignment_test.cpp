// A partition moves to another node, one stage at a time, under a consumer and a producer.
#include "examples/common/group_test.hpp"
#include "indexer.hpp"
#include "tests/support/producer.hpp"

using namespace mini_broker;

using Reassignment = GroupTest;

TEST_F(Reassignment, ClientsWorkThroughEveryStage) {
  create_events(1, 0, /*replicas=*/2);
  const auto state = [&] { return kafka.snapshot().topics.at("events").at(0); };
  ASSERT_THAT(state().replicas, testing::ElementsAre(1, 2));

  auto running = spawn(Indexer{.settings = settings_of("c1"), .index = handler_of("c1")});
  support::Producer producer(kafka.client_config("producer"));
  const auto pass_two_records = [&] {
    producer.produce("events", numbered(2));
    producer.flush();
    kafka.eventually(drained("app"));
  };
  pass_two_records();

  kafka.perform(reassign(events0, {3, 2}, Stage::replicas_added));
  for (const Stage stage :
       {Stage::replicas_added, Stage::caught_up, Stage::in_sync, Stage::leader_moved}) {
    EXPECT_EQ(state().reassignment, to_string(stage));
    EXPECT_EQ(state().leader, stage == Stage::leader_moved ? 3 : 1);
    EXPECT_TRUE(kafka.why_not(stable_assignment("events")).has_value());
    pass_two_records();
    kafka.perform(step_reassignment(events0));
  }
  kafka.require(stable_assignment("events"));
  pass_two_records();

  EXPECT_THAT(state().replicas, testing::ElementsAre(3, 2));
  EXPECT_EQ(processed_offsets(events0), runs({{0, 11}}));
  // Moving replicas is no business of the group's.
  EXPECT_THAT(kafka.history(), testing::Not(Rebalanced("app")));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}
