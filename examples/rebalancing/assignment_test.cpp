// Who owns what as members come and go.
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "examples/common/group_test.hpp"
#include "indexer.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;
using testing::ElementsAre;

class Assignments : public GroupTest {
 protected:
  // An indexer whose callbacks and records go into one log.
  Spawned start(const std::string& name, const std::string& assignor = "range") {
    const auto log = [this, name](const std::string& line) {
      const std::lock_guard lock(mutex_);
      logs_[name].push_back(line);
    };
    const auto index = [log, report = handler_of(name)](const support::Received& record) {
      log("record");
      report(record);
    };
    return spawn(
        Indexer{.settings = settings_of(name, {{"partition.assignment.strategy", assignor}}),
                .index = index,
                .log = log});
  }

  std::vector<std::string> log_of(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return logs_[name];
  }

  // The group has this assignment, and every owner is at work on it.
  void settles_on(const Assignment& assignment, SourceLine where = SourceLine::here()) {
    kafka.eventually(assigned("app", assignment), {}, where);
    kafka.eventually(fetching("app"), {}, where);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> logs_;
};

class Dictated : public Assignments {
 protected:
  const Assignment two{{"c1", {{"events", {0, 1}}}}, {"c2", {{"events", {2, 3}}}}};
  // No stock assignor gives this one.
  const Assignment three{
      {"c1", {{"events", {0}}}}, {"c2", {{"events", {1, 2}}}}, {"c3", {{"events", {3}}}}};
  const Assignment without_c2{{"c1", {{"events", {0, 1}}}}, {"c3", {{"events", {2, 3}}}}};

  void SetUp() override {
    create_events(4, 0);
    kafka.perform(expect_members("app", 2));
    for (const Assignment& step : {two, three, without_c2}) kafka.perform(assign("app", step));
  }

  void works_as(const Assignment& assignment, SourceLine where = SourceLine::here()) {
    settles_on(assignment, where);
    append_to_each(1);
    kafka.eventually(drained("app"), {}, where);
  }
};

TEST_F(Dictated, EagerMembersFollowEachStep) {
  auto c1 = start("c1");
  auto c2 = start("c2");
  works_as(two);
  auto c3 = start("c3");
  works_as(three);
  c2.stop();
  works_as(without_c2);

  EXPECT_THAT(processed_offsets({"events", 1}, "c1"), ElementsAre(0, 2));
  EXPECT_THAT(processed_offsets({"events", 1}, "c2"), ElementsAre(1));
  EXPECT_THAT(processed_offsets({"events", 2}, "c2"), ElementsAre(0, 1));
  EXPECT_THAT(processed_offsets({"events", 3}, "c3"), ElementsAre(1, 2));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}

TEST_F(Dictated, CooperativeMembersGiveUpOnlyWhatMoves) {
  auto c1 = start("c1", "cooperative-sticky");
  auto c2 = start("c2", "cooperative-sticky");
  works_as(two);
  auto c3 = start("c3", "cooperative-sticky");
  works_as(three);
  c2.stop();
  works_as(without_c2);

  EXPECT_THAT(log_of("c1"), ElementsAre("assigned 0 1", "record", "record",  //
                                        "revoked 1", "record",               //
                                        "assigned 1", "record", "record"));
  EXPECT_THAT(log_of("c3"), ElementsAre("assigned 3", "record", "assigned 2", "record", "record"));
  // A partition that moves has no owner for one generation, and never two.
  const Assignment between{{"c1", {{"events", {0}}}}, {"c2", {{"events", {2}}}}, {"c3", {}}};
  EXPECT_THAT(kafka.history(), WasAssigned("app", between));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}

class EagerHandover : public Assignments {
 protected:
  void SetUp() override {
    create_events(3, 0);
    c1 = start("c1");
    settles_on({{"c1", {{"events", {0, 1, 2}}}}});

    // Records arrive in the middle of the rebalance.
    kafka.when(about_to_assign("app")).then(hold("rebalance"));
    c2 = start("c2");
    kafka.eventually(held("rebalance"));
    append_to_each(1);
    kafka.perform(release("rebalance"));

    settles_on({{"c1", {{"events", {0, 1}}}}, {"c2", {{"events", {2}}}}});
    kafka.eventually(drained("app"));
  }

  void expect_c2_takes_all() {
    settles_on({{"c2", {{"events", {0, 1, 2}}}}});
    append_to_each(1);
    kafka.eventually(drained("app"));
    EXPECT_THAT(log_of("c2"), ElementsAre("assigned 2", "record", "revoked 2", "assigned 0 1 2",
                                          "record", "record", "record"));
    EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
    EXPECT_THAT(kafka.history(), HasNoFindings());
  }

  Spawned c1;
  Spawned c2;
};

TEST_F(EagerHandover, NothingIsProcessedBetweenRevokeAndAssign) {
  EXPECT_THAT(log_of("c1"),
              ElementsAre("assigned 0 1 2", "revoked 0 1 2", "assigned 0 1", "record", "record"));
}

TEST_F(EagerHandover, SurvivorTakesAllWhenAMemberLeaves) {
  c1.stop();
  expect_c2_takes_all();
  EXPECT_THAT(kafka.history(), testing::Not(Evicted("app")));
}

TEST_F(EagerHandover, SurvivorTakesAllWhenAMemberTimesOut) {
  kafka.perform(silence("c1"));
  kafka.perform(advance(44s));
  kafka.require(has_members("app", 2));
  kafka.perform(advance(1s));  // session.timeout.ms is 45 s
  expect_c2_takes_all();
  EXPECT_THAT(kafka.history(), Evicted("app", "c1"));
}

TEST_F(Assignments, PlayedMemberTakesThePartitionAndGivesItBack) {
  create_events(1, 10);
  const Assignment taken{{"c1", {}}, {"other", {{"events", {0}}}}};
  kafka.perform(assign("app", taken));
  kafka.when(committed("app", events0, Record{4})).then(add_member("app", "other"));

  auto c1 = start("c1");
  kafka.eventually(assigned("app", taken));
  kafka.perform(commit("app", events0, Offset{8}));  // as if the other had done 5 to 7
  kafka.perform(remove_member("app", "other"));

  kafka.eventually(drained("app"));
  EXPECT_THAT(processed_offsets(events0), ElementsAre(0, 1, 2, 3, 4, 8, 9));
  EXPECT_THAT(kafka.history(), HasNoFindings());
}

TEST_F(Assignments, LateCommitOfAZombieIsRefused) {
  create_events(1, 10);
  kafka.when(about_to_commit("app", events0, Record{4}).client("c1"))
      .then(hold("slow network"), evict_member());
  auto c1 = start("c1");
  kafka.eventually(held("slow network"));

  auto c2 = start("c2");
  kafka.eventually(drained("app"));
  kafka.perform(release("slow network"));
  wait_for_members(2);

  EXPECT_THAT(kafka.history(), CommitRefused("app", "UNKNOWN_MEMBER_ID"));
  EXPECT_EQ(kafka.committed_offset("app", events0), Offset{10});
  EXPECT_EQ(processed_offsets(events0, "c2"), runs({{4, 9}}));
  EXPECT_THAT(kafka.history(), testing::Not(HasFinding(Check::rewind)));
}
