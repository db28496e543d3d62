// Changes of nodes, damaged batches and queued requests, as an unmodified librdkafka meets them.
#include <mini_broker/gtest.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::with;
using testing::HasSubstr;

class WireFaults : public testing::Test {
 protected:
  WireFaults() { kafka.create_topic("t", {.replicas = 1}); }

  void write(support::Producer& producer) {
    producer.produce("t", Message{.value = "v"});
    EXPECT_EQ(producer.flush().back().error, RD_KAFKA_RESP_ERR_NO_ERROR);
  }
  Settings reading(const Settings& more) {
    return with(with(kafka.client_config("reader"), {{"group.id", "g"}}), more);
  }
  auto refusal_of(const Action& action) {
    return [this, action] { kafka.perform(action); };
  }
  static auto refuses(const char* words) {
    return testing::ThrowsMessage<UsageError>(HasSubstr(words));
  }

  TestCluster kafka{{.brokers = 2}};
  const TopicPartition first{"t", 0};
};

TEST_F(WireFaults, ClientsFollowANodeToItsNewAddress) {
  const std::string before = kafka.bootstrap();
  support::Producer common(kafka.client_config("common"));
  support::Producer own(
      with(kafka.client_config("x"), {{"bootstrap.servers", kafka.bootstrap("own")}}));
  write(common);
  write(own);
  kafka.perform(move_node(1));
  const std::string after = kafka.bootstrap();
  EXPECT_NE(after.substr(0, after.find(',')), before.substr(0, before.find(',')));
  EXPECT_EQ(after.substr(after.find(',')), before.substr(before.find(',')));
  write(common);
  write(own);
  EXPECT_EQ(kafka.records(first).size(), 4U);
}

TEST_F(WireFaults, StaleMetadataKeepsTheOldAddress) {
  const int port = std::stoi(kafka.bootstrap().substr(kafka.bootstrap().find(':') + 1));
  kafka.perform(stale_metadata());
  kafka.perform(move_node(1));
  const support::Producer client(kafka.client_config("late"));
  const rd_kafka_metadata_t* metadata = nullptr;
  support::must(rd_kafka_metadata(client.handle(), 1, nullptr, &metadata, 30'000), "metadata");
  EXPECT_EQ(metadata->brokers[0].port, port);
  rd_kafka_metadata_destroy(metadata);
}

TEST_F(WireFaults, ARuleReplacesANodeUnderAProducer) {
  support::Producer producer(kafka.client_config("writer"));
  kafka.when(appended(first, Record{0})).then(add_node(), reassign(first, {3}));
  kafka.when(reassignment(first, Stage::completed)).then(remove_node(1));
  write(producer);
  kafka.eventually(node_stopped(1));
  write(producer);
  const Snapshot snapshot = kafka.snapshot();
  EXPECT_THAT(snapshot.nodes, testing::ElementsAre(testing::Field(&NodeSnapshot::id, 2),
                                                   testing::Field(&NodeSnapshot::id, 3)));
  EXPECT_EQ(snapshot.topics.at("t").at(0).leader, 3);
  EXPECT_THAT(refusal_of(start_node(1)), refuses("there is no node 1; the nodes are 2, 3"));
  EXPECT_THAT(kafka.blockers(), testing::IsEmpty());
  kafka.perform(rolling_restart());
  kafka.eventually(node_stopped(2));
  write(producer);
}

TEST_F(WireFaults, ANodeThatIsNeededIsNotRemoved) {
  EXPECT_THAT(refusal_of(remove_node(1)), refuses("node 1 still has replicas of t/0"));
  kafka.perform(remove_node(2));
  kafka.perform(delete_topic("t"));
  EXPECT_THAT(refusal_of(remove_node(1)), refuses("node 1 is the last one"));
  kafka.perform(grow_cluster(2));
  EXPECT_EQ(kafka.snapshot().nodes.back().id, 3);
}

TEST_F(WireFaults, AClientThatChecksCrcsReportsACorruptBatch) {
  kafka.topic("t").append({{.value = "b"}});
  kafka.when(about_to_deliver(first, Record{0})).then(corrupt());
  support::Consumer consumer(reading({{"check.crcs", "true"}}));
  consumer.assign({{first, Offset{0}}});
  kafka.eventually("the client complains", [&] {
    EXPECT_FALSE(consumer.poll(std::chrono::milliseconds{1}) && consumer.errors().empty());
    return !consumer.errors().empty();
  });
  EXPECT_EQ(consumer.errors().front(), RD_KAFKA_RESP_ERR__BAD_MSG);
}

TEST_F(WireFaults, AnotherClientGetsAChangedValueOnce) {
  kafka.topic("t").append({{.value = "a"}, {.value = "b"}, {.value = "d"}});
  kafka.when(about_to_deliver(first, Record{1})).then(corrupt());
  for (const char* expected : {"acd", "abd"}) {
    support::Consumer consumer(reading({}));
    consumer.assign({{first, Offset{0}}});
    std::string values;
    for (const auto& record : consumer.take(3)) values += *record.value;
    EXPECT_EQ(values, expected);
  }
  EXPECT_THAT([&] { kafka.when(appended(first)).then(corrupt()); }, refuses("about_to_deliver"));
}

TEST_F(WireFaults, ARequestShowsBehindAHeldOne) {
  support::Producer producer(with(kafka.client_config("writer"), {{"batch.num.messages", "1"}}));
  write(producer);
  kafka.when(about_to_append(first, Record{1})).then(hold("first"));
  EXPECT_EQ(kafka.why_not(queued("first")), "gate \"first\" holds nothing");
  producer.produce("t", numbered(3));
  kafka.eventually(queued("first", "Produce", 2));
  EXPECT_THAT(kafka.why_not(queued("first", "Produce", 3)).value_or(""), HasSubstr("Produce"));
  EXPECT_TRUE(kafka.why_not(queued("first", "Fetch")));
  kafka.perform(release("first"));
  producer.flush();
  EXPECT_EQ(kafka.records(first).size(), 4U);
}

}  // namespace
}  // namespace mini_broker
