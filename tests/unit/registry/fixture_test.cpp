#include <gtest/gtest-spi.h>

#include <mini_broker/gtest_explore.hpp>
#include <mini_broker/gtest_registry.hpp>

#include "tests/fixture/scratch.hpp"

namespace mini_broker {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(KafkaRegistryTest, DecodesWhatATopicHolds) {
  const int id = registry.add("orders-value", {R"({"type": "record", "name": "Order",
      "fields": [{"name": "item", "type": "string"}]})"});
  kafka.create_topic("orders").append({{.value = framed(id, "\x06tea")}});

  const Message order = kafka.records({"orders", 0}).front();
  EXPECT_EQ(registry.decode(*order.value).json, R"({"item":"tea"})");
  EXPECT_THAT(timeline(kafka.decoded_history()), HasSubstr(R"(record 0: {"item":"tea"})"));
}

TEST_F(KafkaRegistryTest, ATimelineShowsProtobufRecords) {
  const int id =
      registry.add("t-value", {"message M { optional string item = 1; }", SchemaType::protobuf});
  kafka.create_topic("t").append({{.value = framed(id, '\0' + std::string("\x0a\x03tea"))}});
  EXPECT_THAT(timeline(kafka.decoded_history()), HasSubstr(R"(record 0: {"item":"tea"})"));
}

TEST_F(KafkaRegistryTest, AProgramGetsItsAddress) {
  auto program = spawn_process(
      "p", {"/bin/sh", "-c", R"(test "$SCHEMA_REGISTRY_URL" = "$0")", registry.url()});
  EXPECT_TRUE(program.wait().success());
}

TEST_F(KafkaRegistryTest, ARuleFailsCallsAndTheTimelineShowsThem) {
  registry.add("t-value", {R"("int")"});
  kafka.when(registry_call("/schemas/ids/")).times(2).then(fail_registry_call(503));
  const std::string call = registry.url() + "/schemas/ids/1";
  EXPECT_TRUE(spawn_process("p", {"curl", "-s", call, call, call}).wait().success());
  EXPECT_THAT(timeline(kafka.history()),
              AllOf(HasSubstr("GET /schemas/ids/1: 503"), HasSubstr("GET /schemas/ids/1: 200")));
}

TEST(AttachedRegistry, EitherMayEndWhileACallIsHeld) {
  for (const bool cluster_first : {true, false}) {
    std::optional<Cluster> kafka(std::in_place);
    std::optional<SchemaRegistry> registry(std::in_place, *kafka);
    kafka->when(registry_call()).then(hold("gate"));
    Process caller({"curl", "-sf", registry->url() + "/subjects"});
    kafka->eventually(held("gate"));
    cluster_first ? kafka.reset() : registry.reset();
    EXPECT_EQ(caller.wait().success(), cluster_first);
  }
}

TEST_F(KafkaRegistryTest, TheTimelineShowsOnlyFramedPartsAndKeepsThemText) {
  const int id = registry.add("t-value", {R"("string")"});
  kafka.create_topic("t").append({{framed(id, "\x02k"), framed(id, "\x06\u202e")},
                                  {"plain key", "plain value"},
                                  {"plain key", framed(99, "")}});
  EXPECT_THAT(timeline(kafka.decoded_history()),
              AllOf(HasSubstr(R"(record 0: key "k", value "\u202e")"), Not(HasSubstr("plain")),
                    HasSubstr("record 2: not decoded: Schema 99")));
}

TEST_F(KafkaRegistryTest, TheLatestRecordsOfALongPartitionAreDecoded) {
  const int id = registry.add("t-value", {R"("int")"});
  kafka.create_topic("t").append(std::vector(600, Message{.value = framed(id, "\x02")}));
  const History history = kafka.decoded_history();
  ASSERT_EQ(history.records.size(), 500U);
  EXPECT_EQ(history.records.back().offset, 599);
}

TEST_F(KafkaRegistryTest, ARecordIsNotShownForTheOneThatItReplaced) {
  const int id = registry.add("t-value", {R"("int")"});
  const Topic topic = kafka.create_topic("t", {.replicas = 2});
  const int follower = kafka.snapshot().topics.at("t")[0].replicas[1];
  kafka.perform(lag_replica({"t", 0}, follower));
  topic.append({{.value = framed(id, "\x02")}});
  kafka.perform(elect_unclean({"t", 0}, follower));
  topic.append({{.value = framed(id, "\x04")}});
  const std::string text = timeline(kafka.decoded_history());
  EXPECT_THAT(text, testing::EndsWith("record 0: 2\n"));
}

// The registry is gone by the time that the cluster reports.
TEST(AttachedRegistry, AFailedTestShowsDecodedRecordsInItsTimelineAndPage) {
  const Scratch scratch;
  testing::internal::CaptureStdout();
  {
    testing::TestPartResultArray failures;
    const testing::ScopedFakeTestPartResultReporter interceptor(&failures);
    TestCluster kafka;
    {
      SchemaRegistry registry(kafka);
      const int id = registry.add("t-value", {"{}", SchemaType::json});
      kafka.create_topic("t").append({{.value = framed(id, "[1234567]")}});
    }
    kafka.report_failure({"failed"});
  }
  const std::string output = testing::internal::GetCapturedStdout();
  EXPECT_THAT(output, HasSubstr("record 0: [1234567]"));
  const std::size_t start = output.rfind("artifacts/");
  EXPECT_THAT(contents_of(output.substr(start, output.size() - start - 1) + "/timeline.html"),
              HasSubstr(R"("value":"[1234567]")"));
}

TEST(AttachedRegistry, AnExploredRunShowsDecodedRecords) {
  const RunResult run = replay(runner_of([](ExploredCluster& kafka) {
                                 SchemaRegistry registry(kafka);
                                 const int id = registry.add("t-value", {R"("int")"});
                                 kafka.create_topic("t").append({{.value = framed(id, "\x02")}});
                                 kafka.report_failure({"failed"});
                               }),
                               {});
  EXPECT_THAT(describe(run), HasSubstr("record 0: 1\n"));
}

TEST_F(KafkaTest, AClusterHasARegistryOnlyWhileOneLives) {
  EXPECT_EQ(kafka.registry_url(), "");
  {
    const SchemaRegistry registry(kafka);
    EXPECT_EQ(kafka.registry_url(), registry.url());
  }
  EXPECT_EQ(kafka.registry_url(), "");
}

}  // namespace
}  // namespace mini_broker
