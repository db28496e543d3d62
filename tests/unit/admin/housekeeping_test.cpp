#include "mini_broker/base/properties.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "tests/unit/admin/admin_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using protocol::ApiKey;

protocol::MetadataResponse::Topic metadata_of(Script& script, std::string_view name, bool create) {
  protocol::MetadataRequest request{.allow_auto_topic_creation = create};
  request.topics = {{.name = std::string(name)}};
  return script.call({"admin"}, request).topics.at(0);
}

TEST(Housekeeping, ADeletedTopicIsUnknownBeforeItIsCreatedAgain) {
  Script script;
  script.create_topic("t");
  script.perform(delete_topic("t"));
  EXPECT_EQ(metadata_of(script, "t", false).error_code, ErrorCode::unknown_topic_or_partition);
  script.wait(1h);
  EXPECT_EQ(metadata_of(script, "t", true).error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(script.broker.topics.find("t"), nullptr);
  script.wait(250ms);
  EXPECT_EQ(metadata_of(script, "t", true).error_code, ErrorCode::none);
}

TEST(Housekeeping, TheOffsetsTopicFollowsCommitsOnceItIsAskedFor) {
  Script script;
  script.create_topic("t");
  EXPECT_EQ(metadata_of(script, offsets_topic_name, false).error_code,
            ErrorCode::unknown_topic_or_partition);
  script.perform(commit("g", {"t", 0}, Offset{0}));
  const auto topic = metadata_of(script, offsets_topic_name, false);
  EXPECT_TRUE(topic.is_internal);
  EXPECT_EQ(topic.partitions.size(), 50);
  script.perform(delete_topic("t"));

  const TopicPartition own{std::string(offsets_topic_name), 'g' % 50};
  const auto batches = script.broker.topics.require(own).log.from(0);
  ASSERT_EQ(batches.size(), 2);
  const auto tombstone = protocol::read_records(batches[1].bytes).at(0);
  EXPECT_EQ(tombstone.key, std::string("\0\1\0\1g\0\1t\0\0\0\0", 12));
  EXPECT_EQ(tombstone.value, std::nullopt);
  EXPECT_EQ(script.produce({"p"}, own, Script::batch({"v"})).error(),
            ErrorCode::invalid_topic_exception);
}

TEST(InitialDelay, StartsAgainForANewcomerAndHoldsOnlyTheFirstGeneration) {
  Script script{{.config = {{"group.initial.rebalance.delay.ms", "3000"}}}};
  const auto request = Script::join_request("g", {"t"});
  const auto first = script.join({"a"}, request);
  script.perform(advance(2999ms));
  const auto second = script.join({"b"}, request);
  script.perform(advance(3000ms));
  EXPECT_FALSE(first.reply.arrived());
  EXPECT_THAT(script.broker.groups.require("g").protocol->blockers().at(0).message,
              testing::HasSubstr("advance(1ms)"));
  script.perform(advance(1ms));
  EXPECT_EQ(first.reply.get().members.size(), 2);
  EXPECT_EQ(second.reply.get().generation_id, 1);

  const auto third = script.join({"c"}, request);
  for (const auto& [client, id] : {std::pair{"a", first.id}, {"b", second.id}}) {
    auto again = request;
    again.member_id = id;
    script.join({client}, again);
  }
  EXPECT_EQ(third.reply.get().generation_id, 2);
}

std::map<ApiKey, int> offered_as(const std::string& release) {
  Script script{{.kafka_version = release}};
  std::map<ApiKey, int> offered;
  for (const auto& api : script.call({"c"}, protocol::ApiVersionsRequest{}, 0).api_keys)
    offered[ApiKey{api.api_key}] = api.max_version;
  return offered;
}

TEST(OlderReleases, OfferOnlyWhatTheyHad) {
  EXPECT_EQ(offered_as("2.1").at(ApiKey::join_group), 3);
  EXPECT_EQ(offered_as("2.8.2").at(ApiKey::fetch), 12);
  EXPECT_FALSE(offered_as("2.3").contains(ApiKey::offset_delete));
  EXPECT_FALSE(offered_as("3.6").contains(ApiKey::consumer_group_heartbeat));
  EXPECT_FALSE(offered_as("4.0").contains(ApiKey::share_fetch));
  for (const Api& api : served_apis())
    EXPECT_GE(Release{}.max_version(api.key), api.max_version) << name_of(api.key);
  for (const char* bad : {"2.0", "2.9", "3", "3.10", "4.4", "3.9.", "v3.9"})
    EXPECT_THROW(offered_as(bad), UsageError) << bad;
}

TEST(OlderReleases, RefuseWhatTheyLacked) {
  Script script{{.kafka_version = "3.9"}};
  EXPECT_EQ(script.broker.config.number("transaction.version"), 0);
  const auto features =
      script.call({"c"}, protocol::ApiVersionsRequest{"a", "1"}).finalized_features;
  ASSERT_EQ(features.size(), 1);
  EXPECT_EQ(features[0].max_version_level, 21);
  EXPECT_EQ(script.send({"c"}, protocol::ConsumerGroupHeartbeatRequest{}, 0).error(),
            ErrorCode::unsupported_version);
  EXPECT_FALSE(script.send({"c"}, protocol::MetadataRequest{}, 13).arrived());
  EXPECT_FALSE(script.is_connected({"c"}));
}

TEST(Properties, AreReadAsJavaReadsThem) {
  const Settings expected{
      {"a", "1"}, {"b c", "x,y "}, {"d", ""}, {"e", "\xC3\xA9\t=\\"}, {"f", "2"}};
  EXPECT_EQ(parse_properties("# no\\\na=0\r\n ! no\n\n a : 1\rb\\ c=x,\\\n   y \nd\n"
                             "e=\\u00e9\\t=\\\\\nf 2"),
            expected);
  EXPECT_THAT([] { parse_properties("a=\\\n1\nlog.dirs=C:\\users"); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("line 3: ")));
  EXPECT_EQ(setting_of_variable("KAFKA_CFG_A_B__C___D"), "a.b_c-d");
  EXPECT_EQ(setting_of_variable("KAFKA_HEAP_OPTS"), std::nullopt);
}

}  // namespace
}  // namespace mini_broker
