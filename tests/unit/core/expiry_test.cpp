#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

constexpr std::chrono::days longer_than_the_default{8};

// A topic with three records, of which a group without members has committed two.
class LeftAlone : public Script {
 public:
  explicit LeftAlone(Settings broker_settings = {}, Settings topic_settings = {})
      : Script({.clock = ClockMode::real, .config = std::move(broker_settings)}) {
    create_topic("orders", 1, 1, std::move(topic_settings));
    perform(append("orders", numbered(3)));
    perform(commit("g", orders0, Offset{2}));
    wait(longer_than_the_default);
  }

  bool has_records() { return broker.topics.require(orders0).log.start() == 0; }
  bool has_offset() {
    const Group* group = broker.groups.find("g");
    return group != nullptr && group->offsets.find(orders0) != nullptr;
  }
};

TEST(Expiry, RealTimeAloneDeletesNothingButAnAdvanceDoes) {
  LeftAlone cluster;
  EXPECT_TRUE(cluster.has_records());
  EXPECT_TRUE(cluster.has_offset());
  cluster.perform(advance(longer_than_the_default));
  EXPECT_FALSE(cluster.has_records());
  EXPECT_FALSE(cluster.has_offset());
}

TEST(Expiry, RealTimeAppliesOnlyTheRetentionThatWasSet) {
  LeftAlone by_topic({}, {{"retention.ms", "604800000"}});
  EXPECT_FALSE(by_topic.has_records());
  EXPECT_TRUE(by_topic.has_offset());

  EXPECT_FALSE(LeftAlone(Settings{{"log.retention.ms", "1000"}}).has_records());
  EXPECT_FALSE(LeftAlone({}, {{"retention.bytes", "0"}}).has_records());
  EXPECT_TRUE(LeftAlone({}, {{"retention.bytes", "1000000"}}).has_records());

  LeftAlone offsets(Settings{{"offsets.retention.minutes", "60"}});
  EXPECT_TRUE(offsets.has_records());
  EXPECT_FALSE(offsets.has_offset());
}

}  // namespace
}  // namespace mini_broker
