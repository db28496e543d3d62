#include "mini_broker/runs/explore/plan.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>

#include "mini_broker/runs/explore/agenda.hpp"

namespace mini_broker::exploring {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// One consumer is sent all records in one fetch, and commits each.
Observation consumer_of(int records, int nodes = 3) {
  Cluster kafka({.brokers = nodes});
  kafka.create_topic("t").append(numbered(records));
  Observation run{.snapshot = kafka.snapshot(),
                  .connected = true,
                  .requests = {{"SyncGroup", 1}},
                  .can_grow = true,
                  .is_waited_for = true};
  if (nodes == 3) run.dispensable_nodes = {1, 2, 3};
  const auto add = [&](EventKind kind) -> Event& {
    return run.history.events.emplace_back(Event{
        .kind = kind, .partition = 0, .group = "g", .member = "c", .client = "c", .topic = "t"});
  };
  add(EventKind::member_joined);
  add(EventKind::group_stable).assignment =
      std::make_shared<Assignment>(Assignment{{"c", {{"t", {0}}}}});
  Event& delivery = add(EventKind::delivered);
  delivery.first = 0;
  delivery.last = records - 1;
  for (int offset = 1; offset <= records; ++offset) add(EventKind::committed).offset = offset;
  return run;
}

std::vector<std::string> names_in(const Plan& plan) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < plan.injections.size(); ++i)
    names.push_back(plan.schedule({{i}}).name);
  return names;
}

TEST(Planning, TriesEachPointWithTheCeilingAndWithoutUnlessThatIsTheSame) {
  const Plan plan(consumer_of(2), {Fault::lost_request});
  EXPECT_THAT(names_in(plan),
              ElementsAre("lost_request at member_joining(group g, client c)",
                          "lost_request at about_to_assign(group g)",
                          "lost_request at about_to_deliver(group g, t/0, record 0)",
                          "lost_request at about_to_deliver(group g, t/0, record 0, no_ceiling)",
                          "lost_request at about_to_deliver(group g, t/0, record 1)",
                          "lost_request at about_to_commit(group g, t/0, record 0)",
                          "lost_request at about_to_commit(group g, t/0, record 0, no_ceiling)",
                          "lost_request at about_to_commit(group g, t/0, record 1)",
                          "lost_request at request(api SyncGroup)"));
  EXPECT_EQ(plan.points, 7U);
  EXPECT_EQ(plan.equivalent, 2U);
}

TEST(Planning, FaultsThatRaceTheClientComeLastSoThatShrinkingLeavesThem) {
  EXPECT_THAT(
      names_in(Plan(consumer_of(1), {Fault::eviction})),
      ElementsAre("eviction at about_to_commit(group g, t/0, record 0)",
                  "eviction at committed(group g, t/0, record 0)",
                  "eviction at about_to_assign(group g)", "eviction at group_stable(group g)",
                  "eviction at about_to_deliver(group g, t/0, record 0, deliver_through 0)",
                  "eviction heard late at delivered(group g, t/0, record 0)"));
}

TEST(Planning, RepeatedDeliveriesAndCommitsAddNoSchedule) {
  Observation run = consumer_of(3);
  const auto once = names_in(Plan(run, default_faults()));
  const std::vector<Event> again(run.history.events.begin() + 2, run.history.events.end());
  run.history.events.insert(run.history.events.end(), again.begin(), again.end());
  EXPECT_EQ(names_in(Plan(run, default_faults())), once);
  EXPECT_EQ(std::set(once.begin(), once.end()).size(), once.size());
}

TEST(Planning, NoHandoverFitsAGroupWithACustomAssignor) {
  Observation run = consumer_of(3);
  EXPECT_THAT(Plan(run, {Fault::handover}).injections, Not(IsEmpty()));
  run.groups_with_custom_assignor = {"g"};
  EXPECT_THAT(Plan(run, {Fault::handover}).injections, IsEmpty());
}

TEST(Planning, AShareFetchLosesItsReplyButNotItsLocksBeforeTheMemberHasTheRecords) {
  Observation run = consumer_of(1);
  run.requests.clear();
  run.history.events.pop_back();
  run.history.events.back().api = "ShareFetch";
  run.history.events.back().delivery_count = 1;
  EXPECT_THAT(Plan(run, {Fault::lock_expiry}).injections, IsEmpty());
  const Plan plan(run, {Fault::lost_reply});
  const auto lost = std::ranges::find(plan.injections, Step::delivery, &Injection::step);
  ASSERT_NE(lost, plan.injections.end());
  EXPECT_EQ(to_string(lost->rules.back().when), "reply(group g, after 1, api ShareFetch)");
}

TEST(Planning, NothingMovesOnOneNode) {
  EXPECT_THAT(Plan(consumer_of(3, 1), {Fault::leader_move, Fault::coordinator_move}).injections,
              IsEmpty());
}

TEST(Planning, OnlyAClientThatCanRestartCrashes) {
  Observation run = consumer_of(3);
  run.services = {{.instances = {"other"}}};
  EXPECT_THAT(Plan(run, {Fault::crash}).injections, IsEmpty());
  run.services = {{.instances = {"c"}}};
  EXPECT_THAT(Plan(run, {Fault::crash}).injections, Not(IsEmpty()));
}

// Every run passes.
std::vector<Choice> agenda_of(const Plan& plan, const ExploreOptions& options) {
  Agenda agenda(plan, options);
  std::vector<Choice> order;
  while (order.size() < options.runs) {
    const auto choice = agenda.next();
    if (!choice) break;
    agenda.note(order.emplace_back(*choice), Outcome::passed, {});
  }
  return order;
}

TEST(Agendas, TheSeedOrdersAllSingles) {
  const Plan plan(consumer_of(5), default_faults());
  const auto singles = [&](std::uint64_t seed) {
    return agenda_of(plan, {.runs = 10'000, .pairs = false, .seed = seed});
  };
  const std::vector<Choice> order = singles(1);
  EXPECT_EQ(order, singles(1));
  EXPECT_NE(order, singles(2));
  EXPECT_EQ(order.size(), plan.injections.size());
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), order.size());
}

TEST(Agendas, EachFaultMeetsEachKindOfPointBeforeAnyRepeats) {
  const Plan plan(consumer_of(50), default_faults());
  const auto kind_of = [](const Injection& one) { return one.name + one.rules[0].when.name; };
  std::set<std::string> all;
  Faults fitting;
  for (const Injection& one : plan.injections) {
    all.insert(kind_of(one));
    fitting.insert(one.fault);
  }
  std::set<std::string> tried;
  Faults first;
  for (const Choice& choice : agenda_of(plan, {.runs = all.size()})) {
    if (tried.size() < fitting.size()) first.insert(plan.injections[choice.faults[0]].fault);
    tried.insert(kind_of(plan.injections[choice.faults[0]]));
  }
  EXPECT_EQ(first, fitting);
  EXPECT_EQ(tried, all);
}

TEST(Agendas, WhatAServiceMustHandleItselfComesFirstAndLongWaitsLast) {
  Observation run = consumer_of(5);
  run.services = {{.instances = {"c"}, .grows_as = "c"}};
  const Plan plan(run, default_faults());
  std::vector<std::string> names;
  for (const Choice& choice : agenda_of(plan, {.runs = 14}))
    names.push_back(plan.injections[choice.faults[0]].name);
  EXPECT_THAT(names,
              ElementsAre("crash", "eviction", "redeploy", "handover", "zombie", "reassignment",
                          "scale_out", "rebalance", "leader_move", "coordinator_move",
                          "lost_request", "lost_reply", "node_restart", "rolling_restart"));
  EXPECT_THAT(plan.schedule(agenda_of(plan, {.runs = 1})[0]).name, HasSubstr("at committed("));
}

// The consumer also writes four records to "u" in a transaction, and then reads and commits them.
Observation two_stages() {
  Observation run = consumer_of(20);
  Event event{.kind = EventKind::appended,
              .partition = 0,
              .group = "g",
              .client = "c",
              .topic = "u",
              .first = 0,
              .last = 3,
              .transactional_id = "x"};
  run.history.events.push_back(event);
  event.kind = EventKind::committed;
  event.offset = 4;
  run.history.events.push_back(event);
  return run;
}

TEST(Agendas, EachStageOfAPipelineHasATurnAndTheLastComesFirst) {
  const Plan plan(two_stages(), {Fault::eviction});
  const std::vector<Choice> order = agenda_of(plan, {.runs = 2});
  EXPECT_THAT(plan.schedule(order[0]).name, HasSubstr("about_to_commit(group g, u/0"));
  EXPECT_THAT(plan.schedule(order[1]).name, HasSubstr("about_to_commit(group g, t/0"));
}

TEST(Planning, WhereMarkersShiftTheOffsetsACommitGoesByItsFirstRecord) {
  EXPECT_THAT(names_in(Plan(two_stages(), {Fault::transaction_timeout})),
              ElementsAre("transaction_timeout at about_to_commit(group g, u/0, record 0)"));
}

TEST(Planning, TwoFaultsAreOneFormOnlyIfBothAreOn) {
  Observation run = consumer_of(3);
  run.services = {{.instances = {"c"}}};
  run.history.events.push_back({.kind = EventKind::appended,
                                .partition = 0,
                                .client = "c",
                                .topic = "t",
                                .first = 0,
                                .last = 0});
  for (const auto& [fault, other, form] :
       {std::tuple(Fault::redeploy, Fault::node_restart, "redeploy while a node is down"),
        std::tuple(Fault::leader_move, Fault::rebalance, "leader_move with a rebalance")}) {
    EXPECT_THAT(names_in(Plan(run, {fault, other})), testing::Contains(HasSubstr(form)));
    EXPECT_THAT(names_in(Plan(run, {fault})), Not(testing::Contains(HasSubstr(form))));
  }
}

TEST(Agendas, TheDefaultBudgetHasPairsAndOtherOrders) {
  Observation run = consumer_of(50);
  run.is_virtual = true;
  const std::vector<Choice> order = agenda_of(Plan(run, default_faults()), {});
  EXPECT_GT(std::ranges::count_if(order, [](auto& one) { return one.faults.size() == 2; }), 30);
  EXPECT_GT(std::ranges::count_if(order, [](auto& one) { return one.order != 0; }), 15);
}

TEST(Agendas, AKindThatShowsSomethingNewGetsMoreTurns) {
  const Plan plan(consumer_of(50), {Fault::leader_move, Fault::lost_request});
  Agenda agenda(plan, {.pairs = false});
  std::map<Fault, int> turns;
  for (std::size_t run = 0; run < 40; ++run) {
    const Choice choice = agenda.next().value();
    const Fault fault = plan.injections[choice.faults[0]].fault;
    ++turns[fault];
    agenda.note(choice, Outcome::passed, {fault == Fault::leader_move ? run : 0});
  }
  EXPECT_GT(turns[Fault::leader_move], 3 * turns[Fault::lost_request]);
}

TEST(Planning, NoScheduleNamesAnIdThatChangesBetweenRuns) {
  const std::string id = "app-9f3c07d2-5b1e-4c6a-8d90-1a2b3c4d5e6f-StreamThread-1";
  Observation run = consumer_of(3);
  run.services = {{.instances = {"instance-1"},
                   .grows_as = "instance",
                   .other_clients = ServiceTraits::Clients::common_address}};
  run.history.events.push_back({.kind = EventKind::transaction_committed, .transactional_id = id});
  for (Event& event : run.history.events) {
    event.client = event.member = id;
    if (event.assignment)
      event.assignment = std::make_shared<Assignment>(Assignment{{id, {{"t", {0}}}}});
  }
  const Plan plan(run, default_faults());
  for (const Fault fault :
       {Fault::crash, Fault::handover, Fault::zombie, Fault::transaction_timeout})
    EXPECT_FALSE(plan.unfit.contains(fault)) << name_of(fault);
  for (std::size_t i = 0; i < plan.injections.size(); ++i)
    ASSERT_THAT(to_cpp(plan.schedule({{i}})), Not(HasSubstr("9f3c07d2")));
}

TEST(Planning, NoScheduleNamesTheVersionOfAnInstancesClient) {
  const std::string id = "aiokafka-0.15.0";
  Observation run = consumer_of(3);
  run.services = {
      {.instances = {"instance-1"}, .other_clients = ServiceTraits::Clients::common_address}};
  for (Event& event : run.history.events) {
    event.client = event.member = id;
    if (event.assignment)
      event.assignment = std::make_shared<Assignment>(Assignment{{id, {{"t", {0}}}}});
  }
  const Plan plan(run, default_faults());
  std::string all;
  for (std::size_t i = 0; i < plan.injections.size(); ++i) all += to_cpp(plan.schedule({{i}}));
  EXPECT_THAT(all, HasSubstr("assign(\"g\", {{\"explorer\""));
  EXPECT_THAT(all, Not(HasSubstr(id)));
}

TEST(Planning, AnOutageThatDoesNotFitNamesTheOneThingThatIsMissing) {
  Observation run = consumer_of(3);
  const auto need = [&] { return Plan(run, {Fault::outage}).unfit.at(Fault::outage); };
  EXPECT_EQ(need(), "what the service does not use: a producer");
  run.history.events.push_back(
      {.kind = EventKind::appended, .partition = 0, .client = "other", .topic = "t"});
  EXPECT_THAT(need(), HasSubstr("can be restarted"));
  run.services = {{.instances = {"c"}}};
  EXPECT_EQ(need(), "a test in which only the service writes");
}

TEST(Planning, FaultsAreLifelikeOnlyOnTheVirtualClock) {
  Observation run = consumer_of(3);
  const auto code = [&] { return to_cpp(Plan(run, {Fault::node_restart}).schedule({{0}})); };
  EXPECT_THAT(code(), HasSubstr("800"));
  run.is_virtual = true;
  EXPECT_THAT(code(), HasSubstr("30000"));
}

TEST(Planning, ALongHistoryIsThinnedAndSaysSo) {
  const Plan plan(consumer_of(20'000), {Fault::leader_move});
  EXPECT_EQ(plan.points, 40'003U);
  EXPECT_LE(plan.points - plan.points_left_out, 2010U);
  EXPECT_THAT(names_in(plan).back(), HasSubstr("record 199"));
}

TEST(Planning, EveryPairIsDistinctAndCanBeDeclaredAndPasted) {
  Observation run = consumer_of(2);
  run.services = {{.instances = {"c", "c-2"}, .grows_as = "c"}};
  run.only_instances_write = true;
  for (const EventKind kind : {EventKind::appended, EventKind::transaction_committed}) {
    run.history.events.push_back({.kind = kind,
                                  .partition = 0,
                                  .client = "c",
                                  .topic = "t",
                                  .first = 0,
                                  .last = 0,
                                  .transactional_id = "x"});
  }
  const Plan plan(run, faults_named("default,crash,transaction_timeout,lost_commit,"
                                    "expired_offsets,lost_write"));
  Cluster kafka({.brokers = 3});
  for (std::size_t i = 0; i < plan.injections.size(); ++i) {
    const Schedule twice = plan.schedule({{i, i}});
    for (const RuleSpec& rule : twice.rules) EXPECT_NO_THROW(kafka.add_rule(rule)) << twice.name;
    EXPECT_THAT(to_cpp(twice), Not(HasSubstr("Action(")));
  }
  const std::vector<Choice> order = agenda_of(plan, {.runs = 1'000'000});
  EXPECT_GT(order.size(), 2 * plan.injections.size());
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), order.size());
}

#define COMPILED_TEXT(...) \
  (                        \
      kafka.create_topic("t"), [&] { __VA_ARGS__ }(), #__VA_ARGS__)

TEST(Pasting, GivesStatementsThatCompile) {
  Cluster kafka;
  // clang-format off
  const std::string expected = COMPILED_TEXT(
      const Rule rule1 = kafka.when(about_to_commit("g", {"t", 0}, Record{0})).no_ceiling().then(await_heartbeat("g"), add_member("g", "explorer", {"t"}), assign("g", {{"c", {}}, {"explorer", {{"t", {0}}}}}));
      kafka.when(reply("SyncGroup").group("g")).after(rule1).optional().then(remove_member("g", "explorer"));
  );
  // clang-format on
  std::string pasted = to_cpp(Plan(consumer_of(2), {Fault::handover}).schedule({{1}}));
  std::ranges::replace(pasted, '\n', ' ');
  EXPECT_EQ(pasted, expected + ' ');
}

TEST(FaultNames, AreReadFromAList) {
  EXPECT_EQ(faults_named("graceful, crash"), graceful_faults() + Fault::crash);
  for (const char* bad : {"", "default,", "evict"}) EXPECT_THROW(faults_named(bad), UsageError);
}

}  // namespace
}  // namespace mini_broker::exploring
