// The faults that operations cause, against real consumers, and the actions that make them.
#include <atomic>
#include <mutex>

#include "tests/unit/explore/reading.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

// What the instances of a service have handled, in order.
class WorkLog {
 public:
  void add(const std::string& instance, const support::Received& record) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_back(instance,
                          to_string(record.partition) + ':' + std::to_string(record.offset));
  }
  std::set<std::string> records(const std::string& instance = {}) {
    const std::lock_guard lock(mutex_);
    std::set<std::string> found;
    for (const auto& [who, record] : entries_) {
      if (instance.empty() || who == instance) found.insert(record);
    }
    return found;
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::string, std::string>> entries_;
};

struct Shop {
  explicit Shop(TestCluster& cluster, std::string reset = "earliest")
      : kafka(cluster), reset(std::move(reset)) {
    const Topic topic = kafka.create_topic("t", {.partitions = 2});
    for (const int partition : {0, 1}) {
      topic.append(partition, numbered(6));
      kafka.perform(commit("g", {"t", partition}, Offset{0}));
    }
  }

  // At least once.
  void serve(const Instance& self, const std::stop_token& stop) {
    ++starts;
    support::Consumer consumer(
        support::with(kafka.client_config(self.name), {{"bootstrap.servers", self.bootstrap},
                                                       {"group.id", "g"},
                                                       {"auto.offset.reset", reset},
                                                       {"enable.auto.commit", "false"}}));
    consumer.subscribe({"t"});
    while (const auto record = consumer.poll(stop)) {
      work.add(self.name, *record);
      consumer.commit(*record);
    }
  }

  void run(int instances = 1) {
    const Scope running =
        kafka.spawn_instances("shop", {.count = instances}, std::bind_front(&Shop::serve, this));
    kafka.eventually(drained("g"));
    EXPECT_EQ(work.records().size(), 12U);
  }

  TestCluster& kafka;
  std::string reset;
  WorkLog work;
  std::atomic<int> starts = 0;
};

// Runs the first schedule of the fault. `look` sees the run that it struck.
void try_once(Fault fault, const std::function<void(Shop&)>& look) {
  const auto body = [&](ExploredCluster& kafka) {
    Shop shop(kafka);
    shop.run();
    if (!kafka.trial().schedule().rules.empty()) look(shop);
  };
  const Exploration found = explore_schedules(runner_of(body), {.faults = {fault}, .runs = 1});
  EXPECT_EQ(found.counts.passed, 1U) << summary(found);
  for (const Problem& problem : found.problems) ADD_FAILURE() << describe(problem);
}

TEST(Operations, AReassignmentTakesAPartitionToANewNodeWithTrafficOnTheWay) {
  try_once(Fault::reassignment, [](Shop& shop) {
    std::vector<Stage> stages;
    std::set<Stage> with_traffic;
    TopicPartition moved;
    for (const Event& event : shop.kafka.history().events) {
      if (event.kind == EventKind::reassignment) {
        stages.push_back(*event.stage);
        moved = {event.topic, event.partition};
      }
      if (event.kind == EventKind::delivered && !stages.empty()) with_traffic.insert(stages.back());
    }
    EXPECT_EQ(stages.size(), 5U);
    EXPECT_TRUE(with_traffic.contains(Stage::replicas_added));
    EXPECT_TRUE(with_traffic.contains(Stage::completed));
    EXPECT_EQ(shop.kafka.snapshot().topics.at("t").at(moved.partition).leader, 4);
  });
}

TEST(Operations, ARollingRestartIsOverWhenTheTestEnds) {
  try_once(Fault::rolling_restart, [](Shop& shop) {
    EXPECT_EQ(count_events(shop.kafka, EventKind::node_stopped), 3);
    EXPECT_EQ(count_events(shop.kafka, EventKind::node_started), 3);
  });
}

TEST(Operations, ARedeployStartsTheInstanceAgain) {
  try_once(Fault::redeploy, [](Shop& shop) { EXPECT_EQ(shop.starts, 2); });
}

TEST(Operations, AFurtherInstanceDoesWorkAndLeavesSomeForTheFirst) {
  try_once(Fault::scale_out, [](Shop& shop) {
    EXPECT_FALSE(shop.work.records("shop-2").empty());
    EXPECT_TRUE(shop.work.records("shop-1").contains("t/0:5"));
    EXPECT_TRUE(shop.work.records("shop-1").contains("t/1:5"));
  });
}

TEST(Operations, AZombieIsOvertaken) {
  try_once(Fault::zombie, [](Shop& shop) {
    // It had been sent some, so the other has to get past those.
    const std::string& point = static_cast<ExploredCluster&>(shop.kafka).trial().schedule().name;
    const std::string partition = point.substr(point.find("t/"), 3);
    const int sent = point.at(point.find("record ") + 7) - '0';
    EXPECT_TRUE(shop.work.records("shop-2").contains(partition + ':' + std::to_string(sent + 2)));
  });
}

TEST(Operations, AnAddedPartitionIsHarmlessUnlessTheResetIsToLatest) {
  try_once(Fault::added_partition,
           [](Shop& shop) { EXPECT_TRUE(check(shop.kafka.history()).findings.empty()); });
  const Exploration found =
      explore_schedules(runner_of([](ExploredCluster& kafka) { Shop(kafka, "latest").run(); }),
                        {.faults = {Fault::added_partition}, .runs = 1, .patience = 300ms});
  ASSERT_EQ(found.problems.size(), 1U) << summary(found);
  EXPECT_THAT(describe(found.problems[0]), testing::HasSubstr("reset to latest"));
}

using Instances = KafkaTest;

TEST_F(Instances, APinnedCrashRestartsOneWithoutTheExplorer) {
  Shop shop(kafka);
  kafka.when(about_to_commit("g", {"t", 0}, Record{2})).then(crash());
  shop.run(2);
  EXPECT_EQ(shop.starts, 3);
}

TEST_F(Instances, AFindingCitesTheFaultAndNotTheFirstReset) {
  kafka.create_topic("t").append(numbered(1));
  kafka.when(about_to_commit("g")).then(crash());
  const Scope running = kafka.spawn_restartable("c", [&](const std::stop_token& stop) {
    support::Consumer consumer(support::with(
        kafka.client_config("c"),
        {{"group.id", "g"}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}));
    consumer.subscribe({"t"});
    while (const auto record = consumer.poll(stop)) {
      kafka.processed("g", record->partition, record->record(), "c");
      consumer.commit(*record);
    }
  });
  kafka.eventually(drained("g"));
  const std::string report = testing::PrintToString(check(kafka.history()));
  EXPECT_THAT(report,
              testing::AllOf(testing::HasSubstr("more than once"), testing::HasSubstr(">> crash")));
  EXPECT_THAT(report, testing::Not(testing::HasSubstr("earliest")));
}

TEST_F(Instances, ASupervisorStartsOneAgainThatThrew) {
  Shop shop(kafka);
  std::atomic<int> tries = 0;
  const Scope running = kafka.spawn_instances(
      "shop", {.restart_on_exit = true}, [&](const Instance& self, const std::stop_token& stop) {
        if (++tries < 3) throw std::runtime_error("not yet");
        shop.serve(self, stop);
      });
  kafka.eventually(drained("g"));
  EXPECT_EQ(tries, 3);
}

TEST_F(Instances, BadCountsAndTakenNamesAreRefused) {
  const auto idle = [](const Instance&, const std::stop_token&) {};
  EXPECT_THROW(std::ignore = kafka.spawn_instances("a", {.count = 0}, idle), UsageError);
  EXPECT_THROW(std::ignore = kafka.spawn_process_instances("a", {}, {"/no/such/program"}),
               UsageError);
  const Scope running = kafka.spawn_instances("a", {}, idle);
  EXPECT_THROW(std::ignore = kafka.spawn_instances("a", {}, idle), UsageError);
  EXPECT_THROW(kafka.perform(stop_instance("b-1")), UsageError);
  EXPECT_THROW(kafka.perform(let_time_pass(1ms)), UsageError);
}

TEST(Deployments, OneThatExitsAtEveryStartEndsTheExploration) {
  const auto body = [](ExploredCluster& kafka) {
    const Scope running = kafka.spawn_instances("shop", {.restart_on_exit = true}, [](auto&, auto) {
      throw std::runtime_error("no licence");
    });
    kafka.eventually(drained("g"));
  };
  EXPECT_THAT(describe(explore_schedules(runner_of(body)).baseline),
              testing::AllOf(testing::HasSubstr("shop-1 exits at every start"),
                             testing::HasSubstr("no licence")));
}

TEST(Deployments, AServiceThatCannotRunTwiceIsNotBlamed) {
  const auto body = [](ExploredCluster& kafka) {
    Shop shop(kafka);
    const Scope running = kafka.spawn_instances("shop", {}, [&](const Instance& self, auto stop) {
      if (self.name != "shop-1") throw std::runtime_error("the port is taken");
      shop.serve(self, stop);
    });
    kafka.eventually(drained("g"));
  };
  const Exploration found = explore_schedules(
      runner_of(body), {.faults = {Fault::scale_out, Fault::lost_reply}, .runs = 2});
  EXPECT_TRUE(found.passed()) << summary(found);
  EXPECT_EQ(found.divergences, (std::map<Divergence, std::size_t>{{Divergence::impossible, 1}}));
}

}  // namespace
}  // namespace mini_broker
