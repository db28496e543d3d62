#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include <mini_broker/gtest.hpp>

#include "tests/clock/waits.hpp"
#include "tests/fixture/scratch.hpp"

namespace {

using namespace mini_broker;
using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

const ClusterOptions on_virtual_time{.clock = ClockMode::virtual_time, .timeout = 2h};

// Runs the function on the clock, and returns how long it took there.
Steady::duration time_of(TestCluster& kafka, const std::function<void()>& work) {
  Steady::duration took{};
  kafka
      .spawn([&](const std::stop_token&) {
        const auto started = Steady::now();
        work();
        took = Steady::now() - started;
      })
      .join();
  return took;
}

TEST(VirtualThreads, WaitInEveryWay) {
  TestCluster kafka(on_virtual_time);
  for (const auto& wait : clock_tests::waits())
    time_of(kafka, [&] { EXPECT_EQ(clock_tests::check_wait(wait.first, 100), ""); });
}

TEST(VirtualThreads, EachRunHasItsOwnClockAndTheTestIsOnNone) {
  const auto started = Steady::now();
  const auto run = [](std::chrono::minutes span) {
    TestCluster kafka(on_virtual_time);
    time_of(kafka, [&] {
      for (int i = 0; i < 60; ++i) std::this_thread::sleep_for(span / 1s * 1s / 60);
    });
    return std::chrono::floor<std::chrono::minutes>(kafka.history().taken_at);
  };
  auto other = std::async(std::launch::async, run, 90min);
  EXPECT_EQ(run(20min), 20min);
  EXPECT_EQ(other.get(), 90min);
  EXPECT_LT(Steady::now() - started, 20min);
}

TEST(VirtualThreads, WakeInTheOrderOfTheirDeadlinesAndThenOfTheSeed) {
  const auto order_with = [](std::uint64_t seed) {
    TestCluster kafka({.seed = seed, .clock = ClockMode::virtual_time});
    std::string order;
    std::mutex mutex;
    time_of(kafka, [&] {
      const auto start = Steady::now();
      std::vector<std::jthread> threads;
      for (const char name : std::string("zabcdef")) {
        threads.emplace_back([&, name] {
          std::this_thread::sleep_until(start + (name == 'z' ? 20s : 10s));
          const std::lock_guard lock(mutex);
          order += name;
        });
      }
    });
    return order;
  };
  std::set<std::string> orders;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const std::string order = order_with(seed);
    EXPECT_THAT(order, testing::EndsWith("z"));
    EXPECT_EQ(order_with(seed), order);
    orders.insert(order);
  }
  EXPECT_GT(orders.size(), 1);
}

TEST(VirtualThreads, ALoopThatSpinsOnTheClockEnds) {
  TestCluster kafka(on_virtual_time);
  const auto spin = [] {
    for (const auto end = Steady::now() + 200ms; Steady::now() < end;) {
    }
  };
  EXPECT_GE(time_of(kafka, spin), 200ms);
}

TEST(VirtualThreads, AThreadThatSpinsLetsAnotherOnesSleepEnd) {
  TestCluster kafka(on_virtual_time);
  time_of(kafka, [] {
    std::atomic<bool> done = false;
    const std::jthread sleeper([&] {
      std::this_thread::sleep_for(50ms);
      done = true;
    });
    while (!done) {
    }
  });
}

TEST(VirtualThreads, ALockThatIsHeldOutsideTheRunKeepsTimeFromJumping) {
  TestCluster kafka(on_virtual_time);
  std::mutex mutex;
  std::promise<void> locked;
  const std::jthread outsider([&] {
    const std::lock_guard lock(mutex);
    locked.set_value();
    std::this_thread::sleep_for(300ms);
  });
  locked.get_future().wait();
  time_of(kafka, [&] {
    const auto taken = std::async(std::launch::async, [&] { const std::lock_guard lock(mutex); });
    EXPECT_EQ(taken.wait_for(10min), std::future_status::ready);
  });
}

TEST(VirtualThreads, TimePassesWhileTheTestWaitsInItsOwnWay) {
  TestCluster kafka(on_virtual_time);
  std::promise<void> slept;
  const auto running = kafka.spawn([&](const std::stop_token&) {
    std::this_thread::sleep_for(50ms);
    slept.set_value();
  });
  EXPECT_EQ(slept.get_future().wait_for(1min), std::future_status::ready);
}

TEST(VirtualThreads, AThreadThatIsLeftBehindGoesOnInRealTime) {
  std::promise<void> cluster_gone;
  std::jthread left;
  {
    TestCluster kafka(on_virtual_time);
    time_of(kafka, [&] {
      left = std::jthread([gone = cluster_gone.get_future()] {
        EXPECT_EQ(gone.wait_for(3h), std::future_status::ready);
        std::this_thread::sleep_for(10ms);
      });
    });
  }
  cluster_gone.set_value();
}

TEST(VirtualThreads, AWaitCountsVirtualTime) {
  const auto wait_in_vain = [](const auto&... what) {
    TestCluster kafka(on_virtual_time);
    const auto running = kafka.spawn([](const std::stop_token& stop) {
      while (!stop.stop_requested()) std::this_thread::sleep_for(20s);
    });
    try {
      kafka.eventually(what..., 1h);
    } catch (const testing::AssertionException&) {  // NOLINT(bugprone-empty-catch)
    }
  };
  const Scratch for_the_artifacts;
  testing::TestPartResultArray results;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&results);
    wait_in_vain(has_members("nobody", 1));
    wait_in_vain(std::string("a miracle"), [] { return false; });
  }
  ASSERT_EQ(results.size(), 2);
  for (const int i : {0, 1})
    EXPECT_THAT(results.GetTestPartResult(i).message(), testing::HasSubstr("Timed out after 3600"));
}

}  // namespace
