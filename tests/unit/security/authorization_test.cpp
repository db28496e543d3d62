#include <mini_broker/gtest.hpp>

#include "tests/script/script.hpp"
#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

class Forbidden : public KafkaTest {
 protected:
  Forbidden() {
    kafka.create_topic("open").append(numbered(1));
    kafka.create_topic("secret").append(numbered(1));
  }

  support::Consumer consumer_in(const std::string& group) {
    return support::Consumer(support::with(
        kafka.client_config(group),
        {{"group.id", group}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}));
  }

  // Returns how many records came meanwhile.
  std::size_t await_error(support::Consumer& consumer, support::Error error,
                          std::size_t records = 0) {
    std::size_t received = 0;
    kafka.eventually(rd_kafka_err2name(error), [&] {
      if (consumer.poll(std::chrono::milliseconds{1})) ++received;
      return received >= records && std::ranges::count(consumer.errors(), error) != 0;
    });
    return received;
  }
};

class ForbiddenApi : public Forbidden, public testing::WithParamInterface<const char*> {};

TEST_P(ForbiddenApi, FailsOnlyThatTopicsWrites) {
  kafka.when(request(GetParam()).topic("secret")).always().then(fail("TOPIC_AUTHORIZATION_FAILED"));
  support::Producer producer(kafka.client_config("app"));
  producer.produce("secret", numbered(1));
  producer.produce("open", numbered(1));
  std::vector<support::Error> errors;
  for (const auto& delivery : producer.flush()) errors.push_back(delivery.error);
  EXPECT_THAT(errors, testing::UnorderedElementsAre(RD_KAFKA_RESP_ERR_NO_ERROR,
                                                    RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED));
  EXPECT_EQ(kafka.records({"open", 0}).size(), 2);
  EXPECT_EQ(kafka.records({"secret", 0}).size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Authorization, ForbiddenApi, testing::Values("", "Produce"));

TEST_F(Forbidden, AConsumerGoesOnWithItsOtherTopic) {
  kafka.when(request().topic("secret")).always().then(fail("TOPIC_AUTHORIZATION_FAILED"));
  auto consumer = consumer_in("g");
  consumer.subscribe({"open", "secret"});
  EXPECT_EQ(await_error(consumer, RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, 1), 1);
  consumer.commit({{{"open", 0}, Offset{1}}, {{"secret", 0}, Offset{1}}});
  EXPECT_EQ(kafka.committed_offset("g", {"open", 0}), Offset{1});
  EXPECT_EQ(kafka.committed_offset("g", {"secret", 0}), std::nullopt);
}

TEST_F(Forbidden, OnlyThatGroupIsShutOut) {
  kafka.when(request().group("theirs")).always().then(fail("GROUP_AUTHORIZATION_FAILED"));
  auto outsider = consumer_in("theirs");
  outsider.subscribe({"open"});
  EXPECT_EQ(await_error(outsider, RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED), 0);
  auto member = consumer_in("ours");
  member.subscribe({"open"});
  EXPECT_EQ(member.take(1).at(0).value, "0");
}

TEST(Authorization, EachEntryOfARequestHasItsOwnAnswer) {
  Script script;
  script.create_topic("open");
  script.create_topic("secret");
  for (auto [point, error] : {std::pair{request().topic("secret"), "TOPIC_AUTHORIZATION_FAILED"},
                              {request().group("theirs"), "GROUP_AUTHORIZATION_FAILED"}}) {
    point.fields["always"] = true;
    script.when(point, {fail(error)});
  }
  const auto expect_first_refused = [](const auto& entries, ErrorCode error) {
    ASSERT_EQ(entries.size(), 2);
    EXPECT_EQ(entries[0].error_code, error);
    EXPECT_NE(entries[1].error_code, error);
  };
  const auto call = [&](const auto& request) { return script.call({"app"}, request); };
  using namespace protocol;
  constexpr ErrorCode topic = ErrorCode::topic_authorization_failed;
  const auto metadata = call(MetadataRequest{.topics = {{{.name = "secret"}, {.name = "open"}}}});
  expect_first_refused(metadata.topics, topic);
  EXPECT_EQ(metadata.brokers.size(), 1);
  expect_first_refused(call(DescribeConfigsRequest{{{2, "secret"}, {2, "open"}}}).results, topic);
  expect_first_refused(call(CreatePartitionsRequest{{{"secret", 2}, {"open", 2}}}).results, topic);
  expect_first_refused(call(DeleteTopicsRequest{{{"secret"}, {"open"}}}).responses, topic);
  EXPECT_NE(script.broker.topics.find("secret"), nullptr);

  constexpr ErrorCode group = ErrorCode::group_authorization_failed;
  const std::vector<std::string> groups{"theirs", "ours"};
  expect_first_refused(call(FindCoordinatorRequest{.coordinator_keys = groups}).coordinators,
                       group);
  expect_first_refused(call(DescribeGroupsRequest{groups}).groups, group);
  expect_first_refused(call(ConsumerGroupDescribeRequest{groups}).groups, group);
  expect_first_refused(call(DeleteGroupsRequest{groups}).results, group);
  expect_first_refused(call(OffsetFetchRequest{.groups = {{"theirs"}, {"ours"}}}).groups, group);
}

}  // namespace
}  // namespace mini_broker
