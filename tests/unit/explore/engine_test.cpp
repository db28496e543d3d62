#include <atomic>

#include "mini_broker/runs/explore/fitting.hpp"
#include "mini_broker/runs/explore/quiet_timer.hpp"
#include "tests/fixture/scratch.hpp"
#include "tests/unit/explore/reading.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

Exploration explored(const ExploredBody& body, const ExploreOptions& options) {
  return explore_schedules(runner_of(body), options);
}

void reads_three(ExploredCluster& kafka) { read_all(kafka, 3); }

bool has_faults(const ExploredCluster& kafka) { return !kafka.trial().schedule().rules.empty(); }

TEST(Verdicts, AFailedBaselineEndsTheExploration) {
  std::atomic<int> runs = 0;
  const Exploration found = explored([&](auto&) { FAIL() << "run " << ++runs; }, {});
  EXPECT_EQ(runs, 1);
  EXPECT_FALSE(found.passed());
  EXPECT_THAT(describe(found.baseline), HasSubstr("run 1"));
  EXPECT_THAT(summary(found), HasSubstr("without faults failed"));
}

TEST(Verdicts, TheTestsOwnRuleMustFireInTheBaseline) {
  const Exploration found =
      explored([](auto& kafka) { kafka.when(group_stable("g")).then(rebalance()); }, {});
  EXPECT_THAT(describe(found.baseline), HasSubstr("never fired"));
}

TEST(Verdicts, ATestThatShowsNothingDoesNotPass) {
  const auto only_joins = [](ExploredCluster& kafka) {
    kafka.create_topic("t");
    support::Consumer consumer(support::with(kafka.client_config("c"), {{"group.id", "g"}}));
    consumer.subscribe({"t"});
    kafka.eventually(group_stable("g"));
  };
  const std::pair<Exploration, const char*> cases[] = {
      {explored([](auto&) {}, {}), "No client connected"},
      {explored(only_joins, {}), "none consumed"},
      {explored(reads_three, {.faults = {Fault::lost_write}}), "None of the faults fits"},
      {explored(reads_three, {.faults = {Fault::crash}}), "spawn it as instances"},
      {explored([](auto& kafka) { has_faults(kafka) ? void() : reads_three(kafka); }, {.runs = 30}),
       "Every schedule diverged"}};
  for (const auto& [found, why] : cases) {
    EXPECT_FALSE(found.passed());
    EXPECT_THAT(summary(found), HasSubstr(why));
  }
}

TEST(Verdicts, AGroupWithANewNameInEachRunCannotPass) {
  std::atomic<int> runs = 0;
  const auto body = [&](ExploredCluster& kafka) {
    const std::string group = "g" + std::to_string(++runs);
    kafka.create_topic("t").append(numbered(2));
    kafka.perform(commit(group, {"t", 0}, Offset{0}));
    auto running = kafka.spawn([&](const std::stop_token& stop) {
      support::Consumer consumer(support::with(
          kafka.client_config("c"), {{"group.id", group}, {"enable.auto.commit", "false"}}));
      consumer.subscribe({"t"});
      while (const auto record = consumer.poll(stop)) consumer.commit(*record);
    });
    kafka.eventually(drained(group));
  };
  const Exploration found =
      explored(body, {.faults = {Fault::eviction, Fault::lost_reply}, .pairs = false});
  EXPECT_GT(found.counts.passed, 0);
  EXPECT_FALSE(found.passed());
  EXPECT_THAT(summary(found), HasSubstr("Covered: lost_reply "));
  EXPECT_THAT(summary(found), HasSubstr("Tried, but never struck: eviction.\n"));
  EXPECT_THAT(summary(found), testing::ContainsRegex("Diverged: [0-9]+ never reached the point"));
  EXPECT_THAT(summary(found),
              HasSubstr("No point of the fault \"eviction\" or in a consumer group"));
}

TEST(Verdicts, ARefusedCommitThatIsNotRetriedIsNamed) {
  const auto body = [](ExploredCluster& kafka) {
    if (has_faults(kafka))
      kafka.when(about_to_commit("g")).always().then(fail("OFFSET_METADATA_TOO_LARGE"));
    read_all(kafka, 1);
  };
  const Exploration found =
      explored(body, {.faults = {Fault::leader_move}, .runs = 1, .patience = 100ms});
  ASSERT_THAT(found.problems, SizeIs(1));
  const Failure& cause = found.problems[0].smallest.reasons.front();
  EXPECT_EQ(cause.kind, FailureKind::refused_commit);
  EXPECT_THAT(cause.message, HasSubstr("OFFSET_METADATA_TOO_LARGE, and never tried again"));
  EXPECT_THAT(cause.message, HasSubstr("Outstanding: group g has not committed record 0 of t/0"));
  EXPECT_THAT(cause.message, testing::Not(HasSubstr("hung")));
}

TEST(Verdicts, ARefusedCommitIsNotBlamedOnceItsRecordsCameAgain) {
  const auto body = [](ExploredCluster& kafka) {
    const Settings settings = reader_settings(kafka, 1);
    kafka.when(about_to_commit("g")).then(fail("OFFSET_METADATA_TOO_LARGE"));
    const auto is_blamed = [&](bool commits) {
      support::Consumer consumer(settings);
      consumer.subscribe({"t"});
      const auto records = consumer.take(1);
      if (commits) consumer.commit(records.front());
      return std::ranges::any_of(kafka.diagnose(), [](const Blocker& blocker) {
        return blocker.message.ends_with("never tried again");
      });
    };
    EXPECT_TRUE(is_blamed(true));
    EXPECT_FALSE(is_blamed(false));
  };
  const RunResult run = replay(runner_of(body), {});
  EXPECT_EQ(run.outcome, Outcome::passed) << describe(run);
}

TEST(Verdicts, TheTimelineSaysThatARuleAskedForTheRebalance) {
  const auto body = [](ExploredCluster& kafka) {
    reads_three(kafka);
    FAIL();
  };
  const RunResult run = replay(runner_of(body), {"test", {{committed("g"), {rebalance()}}}});
  EXPECT_THAT(describe(run), HasSubstr("rebalance started (a rule asked for it)"));
}

TEST(Verdicts, TheWordsOfAFailureDoNotMakeItATimeout) {
  const RunResult run = replay(
      runner_of([](auto& kafka) { kafka.trial().fail({"Timed out after 5 ms in our own code"}); }),
      {});
  EXPECT_EQ(run.outcome, Outcome::failed);
  EXPECT_FALSE(run.hung);
}

TEST(Verdicts, ACrashIsSurvivedWhileTheGroupWaitsForItsMembers) {
  const auto body = [](ExploredCluster& kafka) {
    const Settings settings = reader_settings(kafka, 1);
    kafka.perform(expect_members("g", 2));
    const auto start = [&](const std::string& name) {
      return kafka.spawn_restartable(name, [&settings, name](const std::stop_token& stop) {
        support::Consumer consumer(support::with(settings, {{"client.id", name}}));
        consumer.subscribe({"t"});
        while (const auto record = consumer.poll(stop)) consumer.commit(*record);
      });
    };
    const Scope first = start("a");
    const Scope second = start("b");
    kafka.eventually(drained("g"));
  };
  const Exploration found = explored(body, {.faults = {Fault::crash}, .pairs = false});
  EXPECT_TRUE(found.passed()) << summary(found);
}

TEST(Verdicts, AFailureThatDoesNotRepeatSaysSo) {
  std::atomic<int> runs = 0;
  const Exploration found = explored(
      [&](auto& kafka) {
        read_all(kafka, 1);
        EXPECT_NE(++runs, 2);
      },
      {.faults = {Fault::rebalance}, .runs = 1});
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_THAT(describe(found.problems[0]), HasSubstr("did not repeat in 3 more runs"));
  EXPECT_THAT(describe(found.problems[0]), HasSubstr("a replay runs it up to 50 times"));
}

TEST(Verdicts, AReplayAllowsForARateThatIsLowerThanThreeRunsShow) {
  std::string first;
  std::atomic<int> runs = 0;
  const Exploration found = explored(
      [&](ExploredCluster& kafka) {
        read_all(kafka, 1);
        if (!has_faults(kafka)) return;
        if (runs == 0) first = kafka.trial().schedule().name;
        EXPECT_FALSE(kafka.trial().schedule().name == first && ++runs <= 2);
      },
      {.faults = {Fault::rebalance}, .runs = 1});
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_EQ(found.problems[0].repeats, 1);
  EXPECT_EQ(found.problems[0].smallest.schedule.replays, 32);
}

TEST(Verdicts, AReplayRunsAsOftenAsItsFileSays) {
  const Scratch scratch;
  save_schedule({"flaky", {{committed("g"), {move_coordinator()}}}, 5}, "flaky.json");
  for (const int failing : {3, 6}) {
    int runs = 0;
    const auto body = [&](ExploredCluster& kafka) {
      read_all(kafka, 1);
      EXPECT_NE(++runs, failing);
    };
    const RunResult run = replay(runner_of(body), read_schedule("flaky.json"));
    EXPECT_EQ(run.outcome, failing == 3 ? Outcome::failed : Outcome::passed);
    EXPECT_EQ(runs, std::min(failing, 5));
  }
}

TEST(Verdicts, TheSummaryNamesWhatWasOffOrDidNotFit) {
  const Exploration found =
      explored(reads_three, {.faults = {Fault::leader_move, Fault::redeploy}, .runs = 1});
  EXPECT_TRUE(found.passed());
  EXPECT_THAT(summary(found),
              HasSubstr("Did not fit: redeploy, which needs a consumer that can be"));
  EXPECT_THAT(summary(found), HasSubstr("Off: rebalance, handover, eviction, coordinator_move,"));
}

TEST(Verdicts, TheSummaryIsShortAndCoversOnlyWhatRan) {
  const std::string text = summary(explored(reads_three, {.runs = 1}));
  EXPECT_THAT(text, testing::Not(HasSubstr(" 0/")));
  EXPECT_THAT(text, HasSubstr("single faults, among them all of "));
  EXPECT_THAT(text, HasSubstr("the service does not use: a producer, the registry, transactions."));

  Exploration wide;
  for (const Fault fault : default_faults()) wide.singles[fault] = {100, 100, 100};
  EXPECT_THAT(summary(wide), testing::Not(testing::ContainsRegex("[^\n]{101}")));
}

TEST(Verdicts, AFaultOfOnesOwnIsTriedWhereItsActionsFit) {
  const auto body = [](ExploredCluster& kafka) {
    read_all(kafka, 1);
    EXPECT_EQ(count_events(kafka, EventKind::node_stopped), 0);
  };
  const Exploration found =
      explored(body, {.faults = {}, .max_failures = 1, .own_faults = {{"loss", {stop_node(3)}}}});
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_THAT(found.problems[0].smallest.schedule.name, testing::StartsWith("loss at "));
  for (const OwnFault& bad :
       {OwnFault{"", {stop_node(3)}}, {"idle", {}}, {"odd", {Action("fly")}}}) {
    EXPECT_THROW(explored(body, {.own_faults = {bad}}), UsageError);
  }
}

TEST(Shrinking, FindsTheEarliestPointOfEachCause) {
  const Exploration found = explored(
      [](auto& kafka) {
        std::int64_t first_refused = -1;
        read_all(kafka, 8, [&](std::int64_t offset, support::Error error) {
          if (error != 0 && first_refused < 0) first_refused = offset;
        });
        const std::string& name = kafka.trial().schedule().name;
        if (name.find("about_to_commit") == std::string::npos) return;
        ASSERT_LT(first_refused, 5);
        ASSERT_LT(first_refused, 2);
      },
      {.faults = {Fault::eviction}, .max_failures = 7, .pairs = false, .parallel = 4});
  std::set<std::string> smallest;
  for (const Problem& problem : found.problems) {
    smallest.insert(problem.smallest.schedule.name);
    EXPECT_EQ(problem.repeats, 3);
  }
  EXPECT_THAT(smallest, ElementsAre("eviction at about_to_commit(group g, t/0, record 2)",
                                    "eviction at about_to_commit(group g, t/0, record 5)"));
}

TEST(Shrinking, AVerdictThatNamesOtherDataEachTimeStillRepeats) {
  std::atomic<int> runs = 0;
  const Exploration found = explored(
      [&](ExploredCluster& kafka) {
        reads_three(kafka);
        if (has_faults(kafka))
          kafka.trial().fail({"Lost.", {}, FailureKind::verify, std::to_string(++runs)});
      },
      {.faults = {Fault::leader_move}, .runs = 1});
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_EQ(found.problems[0].repeats, 3);
}

TEST(Shrinking, KeepsBothFaultsOfAPairThatNeedsThem) {
  const Exploration found = explored(
      [](auto& kafka) {
        read_all(kafka, 2);
        EXPECT_LT(count_events(kafka, EventKind::leader_changed), 2);
      },
      {.faults = {Fault::leader_move}});
  ASSERT_THAT(found.problems, SizeIs(1));
  const Schedule& smallest = found.problems[0].smallest.schedule;
  EXPECT_THAT(smallest.rules, SizeIs(2));
  EXPECT_THAT(smallest.name,
              testing::StartsWith("leader_move at about_to_deliver(group g, t/0, record 0"));
}

TEST(Divergence, AnUnreachedPointOrImpossibleFaultIsNoFailure) {
  const std::pair<RuleSpec, const char*> cases[] = {
      {{committed("g", {"t", 0}, Record{7}), {rebalance()}}, "never fired"},
      {{committed("g"), {evict_member("g", "nobody")}}, "is impossible"},
      {{committed("g"), {assign("g", {{"c-0.9", {{"t", {0}}}}})}}, "that joined it were c."}};
  for (const auto& [rule, why] : cases) {
    const RunResult run = replay(runner_of(reads_three), {"test", {rule}});
    EXPECT_EQ(run.outcome, Outcome::diverged);
    EXPECT_THAT(describe(run), HasSubstr(why));
  }
}

TEST(Divergence, AScheduleForMoreMembersIsNoFailure) {
  const auto body = [](ExploredCluster& kafka) {
    kafka.create_topic("t");
    kafka.perform(expect_members("g", 3));
    kafka.eventually(group_stable("g"), 1ms);
  };
  const RunResult run =
      replay(runner_of(body), {"three", {exploring::set_up_rule({expect_members("g", 3)})}});
  EXPECT_EQ(run.outcome, Outcome::diverged);
  EXPECT_THAT(describe(run), HasSubstr("is for 3 members of group g, but it has 0"));
}

TEST(Divergence, AFaultThatOutlastsTheTestIsNotCovered) {
  const auto body = [](ExploredCluster& kafka) {
    support::Consumer consumer(reader_settings(kafka, 1));
    consumer.subscribe({"t"});
    consumer.take(1);
  };
  const RunResult run = replay(
      runner_of(body), {"slow", {{delivered({"t", 0}), {let_time_pass(1h), move_leader()}}}});
  EXPECT_EQ(run.outcome, Outcome::diverged);
  EXPECT_EQ(run.divergence, Divergence::unfinished);
}

TEST(Divergence, AStallAtOurCeilingIsNoFailure) {
  std::vector<std::string> reasons;
  const Exploration found = explored(
      [](auto& kafka) {
        const Settings settings = reader_settings(kafka, 2);
        auto running = kafka.spawn([&](const std::stop_token& stop) {
          support::Consumer consumer(settings);
          consumer.subscribe({"t"});
          const auto first = consumer.poll(stop);
          if (const auto second = consumer.poll(stop)) {
            kafka.processed("g", {"t", 0}, first->record());
            consumer.commit(*second);
          }
        });
        kafka.eventually(drained("g"));
      },
      {.faults = {Fault::rebalance},
       .pairs = false,
       .patience = 200ms,
       .on_result = [&](auto& run, auto&) {
         if (run.schedule.name == "rebalance at processed(group g, t/0, record 0)")
           reasons.push_back(describe(run));
       }});
  EXPECT_THAT(reasons, ElementsAre(testing::AllOf(HasSubstr("diverged"), HasSubstr("ceiling"))));
  EXPECT_GT(found.counts.diverged, 0U);
}

// Once the fault has struck, `hangs` says whether the run waits for something that never comes.
Exploration explored_with_hangs(const std::function<bool()>& hangs) {
  return explored(
      [&](auto& kafka) {
        const bool hanging = has_faults(kafka) && hangs();
        read_all(kafka, 1);
        if (hanging) kafka.eventually(group_stable("absent"));
      },
      {.faults = {Fault::rebalance}, .runs = 1, .patience = 200ms});
}

TEST(Hangs, AreFailuresWithTheirWaitAndTimeline) {
  const Exploration found = explored_with_hangs([] { return true; });
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_TRUE(found.problems[0].smallest.hung);
  EXPECT_THAT(describe(found.problems[0]),
              testing::AllOf(HasSubstr("waiting for group_stable(group absent)"),
                             HasSubstr("engine_test.cpp"), HasSubstr("Timeline:")));
}

TEST(Hangs, ALoopOfRefusedCommitsIsOneThoughItKeepsWriting) {
  const auto body = [](ExploredCluster& kafka) {
    const Settings settings = reader_settings(kafka, 1);
    const Topic output = kafka.create_topic("output");
    if (has_faults(kafka))
      kafka.when(about_to_commit("g")).always().then(fail("OFFSET_METADATA_TOO_LARGE"));
    auto running = kafka.spawn([&](const std::stop_token& stop) {
      support::Consumer consumer(settings);
      consumer.subscribe({"t"});
      const auto record = consumer.poll(stop);
      while (record && !stop.stop_requested() && consumer.commit(*record) != 0)
        output.append(numbered(1));
    });
    kafka.eventually(drained("g"));
  };
  const Exploration found =
      explored(body, {.faults = {Fault::leader_move}, .runs = 1, .patience = 100ms});
  ASSERT_THAT(found.problems, SizeIs(1));
  EXPECT_EQ(found.problems[0].smallest.reasons.front().kind, FailureKind::refused_commit);
  EXPECT_THAT(describe(found.problems[0]), HasSubstr("times in a row"));
}

TEST(Hangs, RaiseNoAlarmUnlessTheyRepeat) {
  std::atomic<int> runs = 0;
  const Exploration found = explored_with_hangs([&] { return ++runs == 1; });
  EXPECT_TRUE(found.passed()) << summary(found);
  EXPECT_EQ(found.stalls, 1U);
}

// The client crashes where the schedule says so, or else by the test's own action.
void waits_for_a_dead_member(ExploredCluster& kafka, std::chrono::milliseconds timeout) {
  support::Consumer consumer(reader_settings(kafka, 1));
  consumer.subscribe({"t"});
  consumer.take(1);
  kafka.processed("g", {"t", 0}, Record{0});
  if (!has_faults(kafka)) kafka.perform(crash("c"));
  const Scope lets_it_close([&] { kafka.perform(restore("c")); });
  kafka.eventually(member_left("g"), timeout);
}

TEST(Hangs, TimeThatTheClockHasYetToCountIsNoJump) {
  exploring::QuietTimer timer;
  timer.pass_time({.now = 1s, .at_real_pace = 900ms});
  EXPECT_FALSE(timer.is_jumping());
  timer.pass_time({.now = 2s, .at_real_pace = 1s, .jumped = 1s});
  EXPECT_TRUE(timer.is_jumping());
}

TEST(Healing, LeavesTheClockAloneUntilAFaultHasStruck) {
  const Exploration found =
      explored([](auto& kafka) { waits_for_a_dead_member(kafka, 300ms); }, {.patience = 20ms});
  EXPECT_THAT(found.baseline.healing, IsEmpty());
  EXPECT_THAT(describe(found.baseline), HasSubstr("Timed out"));
}

TEST(Healing, AdvancesToTheTimerThatIsInTheWay) {
  const RunResult run = replay(runner_of([](auto& kafka) { waits_for_a_dead_member(kafka, 60s); }),
                               {"crash", {{processed("g", {"t", 0}), {crash("c")}}}});
  EXPECT_EQ(run.outcome, Outcome::passed) << describe(run);
  EXPECT_THAT(run.healing, testing::Contains("advance(45000ms)"));
}

TEST(Budgets, LimitTheRunsAndTheSummarySaysWhatIsLeft) {
  const Exploration found = explored(reads_three, {.faults = graceful_faults(), .runs = 4});
  EXPECT_EQ(found.counts.done(), 4U);
  EXPECT_EQ(found.singles.at(Fault::handover).run, 3U);
  EXPECT_THAT(summary(found), testing::ContainsRegex("Left out: [0-9]+ single faults"));
}

TEST(Budgets, NoScheduleStartsPastTheTime) {
  const Exploration found = explored(reads_three, {.time = 1ms, .parallel = 1});
  EXPECT_LE(found.counts.done(), 1U);
}

TEST(Budgets, ShardsShareOutEverySingleFault) {
  const auto names_of_shard = [](std::size_t shard, std::size_t shards) {
    std::multiset<std::string> names;
    explored([](auto& kafka) { read_all(kafka, 1); },
             {.faults = graceful_faults(),
              .pairs = false,
              .shard = shard,
              .shards = shards,
              .on_result = [&](auto& run, auto&) { names.insert(run.schedule.name); }});
    return names;
  };
  auto together = names_of_shard(0, 2);
  EXPECT_THAT(together, testing::Not(IsEmpty()));
  together.merge(names_of_shard(1, 2));
  EXPECT_EQ(together, names_of_shard(0, 1));
}

TEST(Ending, ACancellationEndsTheWaitsUnderWay) {
  std::stop_source cancel;
  const Exploration found = explored(
      [&](auto& kafka) {
        if (!has_faults(kafka)) return reads_three(kafka);
        cancel.request_stop();
        kafka.eventually(group_stable("absent"), 1h);
      },
      {.cancel = cancel.get_token()});
  EXPECT_TRUE(found.cancelled);
  EXPECT_THAT(found.problems, IsEmpty());
}

TEST(Ending, ARunnersExceptionIsPassedOn) {
  const Runner good = runner_of(reads_three);
  const auto runner = [&](Trial& trial) {
    trial.schedule().rules.empty() ? good(trial) : throw std::range_error("no");
  };
  EXPECT_THROW(explore_schedules(runner), std::range_error);
}

TEST(Ending, BadOptionsAreRefused) {
  const ExploreOptions bad[] = {{.faults = {}},      {.runs = 0},        {.time = 0ms},
                                {.max_failures = 0}, {.parallel = 5000}, {.shard = 1},
                                {.patience = 0ms}};
  for (const ExploreOptions& options : bad)
    EXPECT_THROW(explored(reads_three, options), UsageError);
  EXPECT_THROW(explore_schedules([](Trial&) {}), UsageError);
  EXPECT_THROW(runner_of(reads_three, {.port = 9092}), UsageError);
}

}  // namespace
}  // namespace mini_broker
