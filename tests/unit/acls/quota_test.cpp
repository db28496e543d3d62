#include <gmock/gmock.h>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {
namespace {

TEST(Quota, AMeterForgetsOldWindows) {
  ByteMeter meter;
  const ByteMeter::Windows windows{11, Millis{1000}};
  EXPECT_EQ(meter.add(1000, 100, Millis{0}, windows), Millis{0});
  EXPECT_EQ(meter.add(100, 100, Millis{400}, windows), Millis{600});
  EXPECT_EQ(meter.add(100, 100, Millis{11'399}, windows), Millis{601});
  EXPECT_EQ(meter.add(100, 100, Millis{11'400}, windows), Millis{0});
}

TEST(Quota, AThrottledProducerIsUnreadUntilTheClusterClockMoves) {
  Script script;
  script.create_topic("orders");
  script.perform(set_quota({{"producer_byte_rate", "100"}}, "app"));
  const auto write = [&](const std::string& client) {
    return script.produce({client}, {"orders", 0}, Script::batch({std::string(2000, 'v')}));
  };
  const int throttle = write("app").get().throttle_time_ms;
  EXPECT_GT(throttle, 10'000);
  EXPECT_EQ(write("other").get().throttle_time_ms, 0);
  const auto next = write("app");
  script.wait(Millis{60'000});
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              testing::Contains(testing::HasSubstr("app has passed its quota")));
  script.perform(advance(Millis{throttle - 1}));
  EXPECT_FALSE(next.arrived());
  script.perform(advance(Millis{1}));
  EXPECT_TRUE(next.arrived());
}

TEST(Quota, AThrottledFetchDeliversNothingAndIsNotCounted) {
  Script script;
  script.create_topic("orders");
  for (int batch = 0; batch < 2; ++batch)
    script.produce({"p"}, {"orders", 0}, Script::batch({std::string(6000, 'v')}));
  script.perform(set_quota({{"consumer_byte_rate", "1000"}}));
  EXPECT_THAT(Script::offsets_in(script.fetch({"app"}, {"orders", 0}, 0).get()),
              testing::ElementsAre(0));
  script.transcript();
  const auto refused = script.fetch({"app"}, {"orders", 0}, 1).get();
  EXPECT_TRUE(refused.responses.empty());
  EXPECT_GT(refused.throttle_time_ms, 0);
  EXPECT_EQ(script.transcript(), "\n");
  // Each client id has the default to itself.
  EXPECT_EQ(script.fetch({"other"}, {"orders", 0}, 1).get().throttle_time_ms, 0);
  script.perform(advance(Millis{11'000}));
  EXPECT_THAT(Script::offsets_in(script.fetch({"app"}, {"orders", 0}, 1).get()),
              testing::ElementsAre(1));
}

TEST(Quota, AUsersClientsShareItsQuotaUntilItIsRemoved) {
  Script script;
  script.create_topic("orders");
  const auto set = [&](const char* rate) {
    script.perform(
        {"set_quota", {{"user", "ANONYMOUS"}, {"config", Settings{{"producer_byte_rate", rate}}}}});
  };
  const auto throttle = [&](const std::string& client) {
    return script.produce({client}, {"orders", 0}, Script::batch({std::string(600, 'v')}))
        .get()
        .throttle_time_ms;
  };
  set("100");
  EXPECT_EQ(throttle("a"), 0);
  EXPECT_GT(throttle("b"), 0);
  set("");
  EXPECT_EQ(throttle("c"), 0);
  EXPECT_THROW(set("1k"), UsageError);
  EXPECT_THROW(set("0"), UsageError);
}

}  // namespace
}  // namespace mini_broker
