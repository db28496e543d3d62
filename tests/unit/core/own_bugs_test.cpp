#include <stdexcept>

#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

[[noreturn]] void throw_a_bug() { throw std::logic_error("a planted bug"); }

auto IsThePlantedBug() { return testing::Field(&Failure::message, HasSubstr("a planted bug")); }

class FailingStorage final : public Storage {
 public:
  void restore(Broker& /*broker*/) override {}
  void save(Broker& /*broker*/) override {
    if (std::exchange(has_batch_, false)) throw_a_bug();
  }
  void broker_settings_changed() override {}
  [[nodiscard]] std::map<int, bool> stored_nodes() const override { return {}; }
  void nodes_changed() override {}
  void user_changed(const std::string& /*name*/) override {}
  void acl_changed(const Acl& /*acl*/) override {}
  void quota_changed(const QuotaEntity& /*entity*/) override {}
  void topic_changed(const std::string& /*name*/) override {}
  void partition_changed(const TopicPartition& /*partition*/) override {}
  void batches_changed(const TopicPartition& /*partition*/, std::int64_t /*from*/) override {
    has_batch_ = true;
  }
  void group_changed(const std::string& /*id*/) override {}
  void group_settings_changed(const std::string& /*id*/) override {}
  void offset_changed(const std::string& /*group*/, const TopicPartition& /*partition*/) override {}
  void transaction_changed(const std::string& /*id*/) override {}
  void records_expired(const TopicPartition& /*partition*/, std::int64_t /*first*/,
                       std::int64_t /*last*/) override {}
  void offsets_expired(const std::string& /*group*/, std::size_t /*count*/) override {}

 private:
  bool has_batch_ = false;
};

TEST(OwnBugs, OneInATimerIsReportedAndLaterTimersStillRun) {
  for (const bool on_cluster_clock : {false, true}) {
    Script script;
    Timers& timers = on_cluster_clock ? script.broker.clock : script.broker.pacing;
    bool later_ran = false;
    const Timer first = timers.after(1ms, throw_a_bug);
    const Timer second = timers.after(2ms, [&] { later_ran = true; });
    on_cluster_clock ? script.perform(advance(5ms)) : script.wait(5ms);
    EXPECT_THAT(script.broker.failures(), ElementsAre(IsThePlantedBug()));
    EXPECT_TRUE(later_ran);
  }
}

TEST(OwnBugs, OneInSavingAcknowledgesNothing) {
  Script script({.storage = std::make_shared<FailingStorage>()});
  script.create_topic("orders");
  EXPECT_FALSE(script.produce({"p"}, orders0, Script::batch({"a"})).arrived());
  EXPECT_FALSE(script.is_connected({"p"}));
  EXPECT_THAT(script.broker.failures(), ElementsAre(IsThePlantedBug()));
}

TEST(OwnBugs, OneInAWaitEndsEveryWait) {
  Script script;
  script.create_topic("orders");
  int calls = 0;
  bool other_ended = false;
  script.broker.waits.add(stable_assignment("orders"), std::nullopt, [&](const auto& /*failure*/) {
    if (++calls == 1) throw_a_bug();
  });
  script.broker.waits.add(has_members("g", 1), std::nullopt,
                          [&](const auto& failure) { other_ended = failure.has_value(); });
  script.settle();
  EXPECT_THAT(script.broker.failures(), ElementsAre(IsThePlantedBug()));
  EXPECT_TRUE(other_ended);
}

}  // namespace
}  // namespace mini_broker
