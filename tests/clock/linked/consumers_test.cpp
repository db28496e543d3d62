// Real consumers with their production settings.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <set>
#include <thread>

#include <mini_broker/gtest.hpp>
#include <mini_broker/gtest_explore.hpp>

#include "tests/support/consumer.hpp"

namespace {

using namespace mini_broker;
using namespace std::chrono_literals;
using testing::HasSubstr;

using Handler = std::function<void(support::Consumer&, const support::Received&)>;

// Only the address, the group and `earliest` are set.
std::function<void(std::stop_token)> stock_consumer(std::string address, Handler handle = {}) {
  return [address = std::move(address), handle = std::move(handle)](const std::stop_token& stop) {
    support::Consumer consumer({{"bootstrap.servers", address},
                                {"group.id", "billing"},
                                {"auto.offset.reset", "earliest"}});
    consumer.subscribe({"orders"});
    while (!stop.stop_requested()) {
      if (const auto record = consumer.poll(100ms); record && handle) handle(consumer, *record);
    }
  };
}

std::chrono::microseconds first_time_of(const Cluster& kafka, EventKind kind) {
  const History history = kafka.history();
  const auto found = std::ranges::find(history.events, kind, &Event::kind);
  return found == history.events.end() ? -1us : found->time;
}

class Billing : public KafkaTest {
 protected:
  Billing() : KafkaTest({.brokers = 3, .clock = ClockMode::virtual_time}) {}
};

TEST_F(Billing, LeavesItsGroupIfAHandlerOutlastsThePollInterval) {
  kafka.create_topic("orders").append(numbered(1));
  const auto slow = [](auto&...) { std::this_thread::sleep_for(310s); };
  const auto running = spawn(stock_consumer(kafka.bootstrap(), slow));

  kafka.eventually(has_members("billing", 1));
  kafka.eventually(has_members("billing", 0), 6min);
  EXPECT_GE(kafka.history().taken_at, 5min);
}

TEST_F(Billing, CommitsByItselfAfterFiveSeconds) {
  kafka.create_topic("orders").append(numbered(10));
  const auto running = spawn(stock_consumer(kafka.bootstrap()));
  kafka.eventually(drained("billing"));
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(first_time_of(kafka, EventKind::committed)),
            5s);
  EXPECT_THAT(timeline(kafka.history()), HasSubstr("virtual time"));
}

TEST_F(Billing, ASilentMembersSessionEndsByItself) {
  kafka.create_topic("orders", {.partitions = 2});
  const auto first = spawn(stock_consumer(kafka.bootstrap("first")));
  const auto second = spawn(stock_consumer(kafka.bootstrap("second")));
  kafka.eventually(has_members("billing", 2));
  const auto silenced_at = kafka.history().taken_at;
  kafka.perform(silence("second"));
  kafka.eventually(has_members("billing", 1), 1min);
  EXPECT_GT(kafka.history().taken_at - silenced_at, 40s);
  kafka.perform(restore("second"));
  kafka.eventually(has_members("billing", 2), 1min);
}

TEST_F(Billing, AClientOfTheTestsOwnIsServedInRealTime) {
  kafka.create_topic("orders").append(numbered(3));
  const auto idle = spawn([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(10ms);
  });
  support::Consumer own(support::with(kafka.client_config("own"),
                                      {{"group.id", "own"}, {"auto.offset.reset", "earliest"}}));
  own.subscribe({"orders"});
  kafka.eventually(has_members("own", 1));
  EXPECT_EQ(own.take(3).size(), 3);
}

std::string story_with(std::uint64_t seed) {
  TestCluster kafka({.brokers = 3, .seed = seed, .clock = ClockMode::virtual_time});
  const Topic orders = kafka.create_topic("orders", {.partitions = 4});
  for (int partition = 0; partition < 4; ++partition) orders.append(partition, numbered(5));
  const auto first = kafka.spawn(stock_consumer(kafka.bootstrap("first")));
  const auto second = kafka.spawn(stock_consumer(kafka.bootstrap("second")));
  kafka.eventually(has_members("billing", 2));
  kafka.eventually(drained("billing"));
  std::string story;
  for (const Event& event : kafka.history().events) story += describe(event) + '\n';
  return story;
}

TEST(VirtualOrder, ASeedRepeatsItsOrderAndAnotherGivesAnother) {
  std::set<std::string> stories;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const std::string story = story_with(seed);
    EXPECT_EQ(story_with(seed), story);
    stories.insert(story);
  }
  EXPECT_GT(stories.size(), 1);
}

TEST(VirtualExploration, AReplayIsRepeatedIfTheRunsTookDifferentCourses) {
  std::atomic<int> runs = 0;
  const auto body = [&](ExploredCluster& kafka) {
    kafka.create_topic("other").append(numbered(++runs));
    kafka.create_topic("orders").append(numbered(1));
    const auto commits = [](support::Consumer& consumer, const support::Received& record) {
      consumer.commit(record);
    };
    const auto running = kafka.spawn(stock_consumer(kafka.bootstrap("billing-1"), commits));
    kafka.eventually(drained("billing"));
    EXPECT_TRUE(kafka.trial().schedule().rules.empty());
  };
  const Exploration found =
      explore_schedules(runner_of(body, {.brokers = 3, .clock = ClockMode::virtual_time}),
                        {.faults = {Fault::leader_move}, .runs = 1});
  ASSERT_EQ(found.problems.size(), 1U);
  EXPECT_EQ(found.problems[0].repeats, 3);
  EXPECT_GT(found.problems[0].smallest.schedule.replays, 1);
}

TEST(VirtualExploration, StockSettingsAndALongBackoffAreNoHang) {
  const auto body = [](ExploredCluster& kafka) {
    kafka.create_topic("orders").append(numbered(2));
    const auto patient = [](support::Consumer& consumer, const support::Received& record) {
      if (consumer.commit(record) != RD_KAFKA_RESP_ERR_NO_ERROR) std::this_thread::sleep_for(90s);
    };
    const auto running = kafka.spawn(stock_consumer(kafka.bootstrap("billing-1"), patient));
    kafka.eventually(drained("billing"));
  };
  explore(body, {.faults = {Fault::eviction}, .runs = 6, .pairs = false},
          {.brokers = 3, .clock = ClockMode::virtual_time});
}

}  // namespace
