#include "tests/unit/admin/admin_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using Change = protocol::IncrementalAlterConfigsRequest::Config;

class SettingsTest : public AdminTest {
 protected:
  static constexpr std::int8_t topic = 2;
  static constexpr std::int8_t node = 4;
  static constexpr std::int8_t group = 32;

  ErrorCode alter(std::int8_t type, const std::string& name, std::vector<Change> changes) {
    return error_of(protocol::IncrementalAlterConfigsRequest{{{type, name, std::move(changes)}}});
  }

  // Each value with its source, the one in force first.
  std::string described(std::int8_t type, const std::string& name, const std::string& key) {
    const auto reply = script.call(
        admin, protocol::DescribeConfigsRequest{{{type, name, std::vector{key}}}, true});
    std::string text;
    for (const auto& config : reply.results.at(0).configs) {
      for (const auto& value : config.synonyms)
        text += fmt::format("{}@{} ", value.value.value_or("null"), int{value.source});
    }
    return text;
  }

  Reply<protocol::ProduceRequest> produce_at(const std::vector<Millis>& from_now) {
    std::vector<protocol::Record> records;
    records.reserve(from_now.size());
    for (const Millis time : from_now)
      records.push_back(
          {std::ssize(records), script.broker.clock.now_ms() + time.count(), "k", "v"});
    return script.produce({"p"}, orders0, protocol::build_batch({}, records));
  }
};

TEST_F(SettingsTest, ATopicOverridesTheClusterDefault) {
  const auto produce_large = [&] {
    return script.produce({"p"}, orders0, Script::batch({std::string(500, 'x')})).error();
  };
  ASSERT_EQ(alter(node, "", {{"message.max.bytes", 0, "200"}}), ErrorCode::none);
  EXPECT_EQ(produce_large(), ErrorCode::message_too_large);
  ASSERT_EQ(alter(topic, "orders", {{"max.message.bytes", 0, "900"}}), ErrorCode::none);
  EXPECT_EQ(produce_large(), ErrorCode::none);
  EXPECT_EQ(described(topic, "orders", "max.message.bytes"), "900@1 200@3 1048588@5 ");
  ASSERT_EQ(error_of(protocol::AlterConfigsRequest{{{topic, "orders", {{"retention.ms", "5"}}}}}),
            ErrorCode::none);
  EXPECT_EQ(produce_large(), ErrorCode::message_too_large);
}

TEST_F(SettingsTest, ListsGrowAndShrink) {
  ASSERT_EQ(alter(topic, "orders", {{"cleanup.policy", 2, "compact,delete"}}), ErrorCode::none);
  EXPECT_EQ(described(topic, "orders", "cleanup.policy"), "delete,compact@1 delete@5 ");
  ASSERT_EQ(alter(topic, "orders", {{"cleanup.policy", 3, "delete"}}), ErrorCode::none);
  EXPECT_EQ(described(topic, "orders", "cleanup.policy"), "compact@1 delete@5 ");
}

TEST_F(SettingsTest, ThrottlesCanBeSetAndCleared) {
  const std::string rate = "leader.replication.throttled.rate";
  ASSERT_EQ(alter(node, "1", {{rate, 0, "1000"}}), ErrorCode::none);
  EXPECT_EQ(described(node, "1", rate), "1000@2 ");
  EXPECT_EQ(alter(node, "1", {{rate, 1, std::nullopt}}), ErrorCode::none);
  EXPECT_EQ(described(node, "1", rate), "");
  EXPECT_EQ(alter(topic, "orders", {{"leader.replication.throttled.replicas", 0, "0:1,0:2"}}),
            ErrorCode::none);
}

TEST_F(SettingsTest, ARefusedAlterationChangesNothing) {
  const Change good{"retention.ms", 0, "5"};
  EXPECT_EQ(alter(topic, "orders", {good, {"segment.ms", 0, "soon"}}), ErrorCode::invalid_config);
  EXPECT_EQ(alter(topic, "orders", {good, {"no.such", 0, "1"}}), ErrorCode::invalid_config);
  EXPECT_EQ(alter(topic, "orders", {good, {"segment.ms", 2, "1"}}), ErrorCode::invalid_config);
  EXPECT_EQ(alter(topic, "orders", {good, {"compression.type", 0, "zstd lz4"}}),
            ErrorCode::invalid_config);
  EXPECT_EQ(alter(topic, "orders", {good, {"segment.ms", 9, "1"}}), ErrorCode::invalid_request);
  EXPECT_EQ(alter(topic, "orders", {good, good}), ErrorCode::invalid_request);
  EXPECT_EQ(alter(topic, "nope", {good}), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(alter(node, "2", {}), ErrorCode::invalid_request);
  EXPECT_EQ(alter(node, "", {{"num.partitions", 0, "3"}}), ErrorCode::invalid_request);
  EXPECT_EQ(alter(node, "", {{"log.retention.ms", 0, "soon"}}), ErrorCode::invalid_request);
  EXPECT_EQ(alter(node, "1", {{"log.retention.ms", 0, "5"}}), ErrorCode::invalid_request);
  EXPECT_THROW(script.perform(configure_topic("orders", {{"retention.ms", "5"}, {"no.such", "1"}})),
               UsageError);
  EXPECT_EQ(described(topic, "orders", "retention.ms"), "");
}

TEST_F(SettingsTest, AGroupOverridesTheBrokerWithinItsBounds) {
  const std::string session = "consumer.session.timeout.ms";
  const Config& config = script.broker.config;
  EXPECT_EQ(alter(group, "g", {{session, 0, "44999"}}), ErrorCode::invalid_config);
  EXPECT_EQ(alter(group, "g", {{"no.such", 0, "1"}}), ErrorCode::invalid_config);
  EXPECT_EQ(alter(group, "", {{session, 0, "50000"}}), ErrorCode::invalid_request);
  ASSERT_EQ(alter(group, "g", {{session, 0, "50000"}}), ErrorCode::none);
  EXPECT_EQ(described(group, "g", session), "50000@8 45000@5 ");
  EXPECT_EQ(config.group_number("g", session), 50000);
  EXPECT_EQ(config.group_number("other", session), 45000);
  ASSERT_EQ(alter(group, "g", {{session, 1, std::nullopt}}), ErrorCode::none);
  EXPECT_TRUE(config.altered_groups().empty());
}

TEST(Settings, EveryDefaultIsValidAndEveryBrokerNameExists) {
  for (const auto table : {topic_settings(), group_settings(), broker_settings()}) {
    for (const Setting& setting : table) {
      if (setting.has_default()) {
        EXPECT_EQ(check_value(setting, setting.name, std::string(setting.default_value)).reason,
                  "");
      }
      EXPECT_TRUE(setting.broker_name.empty() || broker_setting_named(setting.broker_name))
          << setting.name;
    }
  }
}

TEST(Settings, TheFinestUnitOfRetentionCounts) {
  const auto retention = [](Settings given) {
    return Config(std::move(given)).topic_number({}, "retention.ms");
  };
  EXPECT_EQ(retention({{"log.retention.hours", "2"}}), 7'200'000);
  EXPECT_EQ(retention({{"log.retention.hours", "-1"}}), -1);
  EXPECT_EQ(retention({{"log.retention.hours", "2"}, {"log.retention.minutes", "1"}}), 60'000);
  EXPECT_EQ(retention({{"log.retention.ms", "5"}, {"log.retention.minutes", "1"}}), 5);
}

TEST(Settings, AMisspeltNameOrAnUnenforcedProtectionIsRefused) {
  const auto refuses = [](const std::string& name, const std::string& with) {
    EXPECT_THAT(
        [&] {
          Config(Settings{{name, "x"}});
        },
        testing::ThrowsMessage<UsageError>(testing::HasSubstr(with)));
  };
  refuses("log.retention.hour", "did you mean log.retention.hours?");
  refuses("num.io.threads", "must be a whole number");
  refuses("principal.builder.class", "would not enforce");
  refuses("listener.name.a.gssapi.sasl.kerberos.service.name", "would not enforce");
  EXPECT_THAT(
      ignored_settings(
          Config({{"zookeeper.connect", "zk"}, {"num.io.threads", "2"}, {"num.partitions", "2"}})
              .given()),
      testing::ElementsAre("num.io.threads", "zookeeper.connect"));
}

TEST(Settings, AResetDurationIsReadAsInJava) {
  EXPECT_EQ(reset_duration_ms("by_duration:P1DT2H3M4.5S"), 93'784'500);
  for (const char* bad : {"P", "PT", "P1H", "PT1M1H", "-PT1H", "PT1.5H", "P1DT", "PT1.2.3S"})
    EXPECT_FALSE(reset_duration_ms(std::string("by_duration:") + bad)) << bad;
}

TEST_F(SettingsTest, TimestampsMustBeNearTheClock) {
  EXPECT_EQ(produce_at({1h, -1000h}).error(), ErrorCode::none);
  const auto refused = produce_at({0h, 1h + 1ms}).get().responses.at(0).partition_responses.at(0);
  EXPECT_EQ(refused.error_code, ErrorCode::invalid_timestamp);
  ASSERT_EQ(refused.record_errors.size(), 1);
  EXPECT_EQ(refused.record_errors[0].batch_index, 1);

  script.perform(configure_topic("orders", {{"message.timestamp.before.max.ms", "1000"}}));
  EXPECT_EQ(produce_at({-1000ms}).error(), ErrorCode::none);
  EXPECT_EQ(produce_at({-1001ms}).error(), ErrorCode::invalid_timestamp);
  script.perform(configure_topic("orders", {{"message.timestamp.type", "LogAppendTime"}}));
  EXPECT_EQ(produce_at({9h}).get().responses.at(0).partition_responses.at(0).log_append_time_ms,
            script.broker.clock.now_ms());
}

TEST_F(SettingsTest, RealTimeIsValidWhereverTheClusterClockStands) {
  script.perform(configure_topic("orders", {{"message.timestamp.before.max.ms", "1000"}}));
  script.wait(3h);
  EXPECT_EQ(produce_at({3h}).error(), ErrorCode::none);
  script.perform(advance(10h));
  EXPECT_EQ(produce_at({-7h}).error(), ErrorCode::none);
}

TEST_F(SettingsTest, TheTopicsCodecReplacesTheProducers) {
  using protocol::Compression;
  const Log& log = script.broker.topics.require(orders0).log;
  const auto batch = [] {
    return Script::batch({std::string(5000, 'x')}, {.compression = Compression::gzip});
  };
  script.perform(
      configure_topic("orders", {{"compression.type", "lz4"}, {"max.message.bytes", "1000"}}));
  ASSERT_EQ(script.produce({"p"}, orders0, batch()).error(), ErrorCode::none);
  EXPECT_EQ(protocol::read_batch_header(log.from(0).front().bytes).compression, Compression::lz4);
  EXPECT_EQ(protocol::read_records(log.from(0).front().bytes).at(0).value, std::string(5000, 'x'));
  script.perform(configure_topic("orders", {{"compression.type", "uncompressed"}}));
  EXPECT_EQ(script.produce({"p"}, orders0, batch()).error(), ErrorCode::message_too_large);
}

TEST_F(SettingsTest, RetentionAppliesWhenTheClockMoves) {
  script.perform(append("orders", numbered(3)));
  script.perform(configure_topic("orders", {{"retention.ms", "1000"}}));
  script.perform(advance(1000ms));
  EXPECT_EQ(script.broker.topics.require(orders0).log.start(), 0);
  script.perform(advance(1ms));
  EXPECT_EQ(script.broker.topics.require(orders0).log.start(), 3);
}

TEST_F(SettingsTest, AllowingUncleanElectionGivesALeaderlessPartitionALeader) {
  for (const Action& action : {stop_node(2), stop_node(3), stop_node(1), start_node(2)})
    script.perform(action);
  ASSERT_EQ(script.broker.topics.require(orders0).leader, no_leader);
  script.perform(configure_topic("orders", {{"unclean.leader.election.enable", "true"}}));
  EXPECT_EQ(script.broker.topics.require(orders0).leader, 2);
}

}  // namespace
}  // namespace mini_broker
