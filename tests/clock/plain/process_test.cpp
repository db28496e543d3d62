// This program links only mini_broker::gtest.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mini_broker/gtest.hpp>

namespace {

using namespace mini_broker;
using namespace std::chrono_literals;

TEST(VirtualClock, AProcessWaitsInEveryWayWithoutTheHooksBeingLinked) {
  TestCluster kafka({.clock = ClockMode::virtual_time, .timeout = 2h});
  EXPECT_TRUE(kafka.spawn_process("guest", {CLOCK_GUEST}).wait().success());
  EXPECT_GT(kafka.history().taken_at, 30min);
}

TEST(VirtualClock, AThreadNeedsTheHooks) {
  TestCluster kafka({.clock = ClockMode::virtual_time});
  EXPECT_THAT([&] { std::ignore = kafka.spawn([](const std::stop_token&) {}); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("mini_broker::virtual_time")));
}

}  // namespace
