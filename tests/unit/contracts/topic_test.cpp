#include <mini_broker/cluster.hpp>
#include <mini_broker/registry.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"
#include "tests/unit/contracts/payments.hpp"

namespace mini_broker::pact {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Pact reader_of(const std::string& type, const std::string& field) {
  return PactBuilder({.consumer = type + "-reader", .provider = "events"})
      .expects(type)
      .header("kind", type)
      .json({{"meta", object({{"type", type}})}, {field, integer()}})
      .build();
}

Message event_of(const std::string& type, const std::string& field) {
  return {.value = R"({"meta":{"type":")" + type + R"("},")" + field + R"(":1})",
          .headers = {{"kind", type}}};
}

class OnATopic : public testing::Test {
 protected:
  OnATopic() { kafka.create_topic("events"); }

  support::Error send(const std::vector<Message>& records, const Settings& more = {}) {
    support::Producer producer(support::with(kafka.client_config("writer"), more));
    producer.produce("events", records);
    return producer.flush().back().error;
  }

  std::string refusal(const std::vector<Pact>& pacts, const ContractOptions& options = {},
                      const std::string& topic = "events") {
    return refusal_of([&] { return TopicContract(kafka, topic, pacts, options); });
  }

  Cluster kafka;
  const std::vector<Pact> readers{reader_of("paid", "cents"), reader_of("void", "code")};
};

TEST_F(OnATopic, WithNoTypeARecordMustSuitEveryConsumer) {
  const TopicContract contract(kafka, "events", readers);
  send({event_of("paid", "cents")}, {{"compression.type", "gzip"}});
  ASSERT_EQ(kafka.failures().size(), 1U);
  EXPECT_THAT(kafka.failures()[0].message,
              AllOf(HasSubstr("void-reader"), testing::Not(HasSubstr("paid-reader"))));
  EXPECT_EQ(kafka.records({"events", 0}).size(), 1U);
  EXPECT_THAT(timeline(kafka.history()), HasSubstr("writer broke a contract"));
}

TEST_F(OnATopic, ARecordBelongsToTheReadersOfItsType) {
  const TopicContract by_field(kafka, "events", readers, {.type_at = "$.meta.type"});
  const TopicContract by_header(kafka, "events", readers, {.type_at = "metadata.kind"});
  const TopicContract lenient(kafka, "events", readers,
                              {.type_at = "$.meta.type", .allow_unclaimed = true});
  send({event_of("paid", "cents"), event_of("void", "code"), event_of("void", "cents"),
        event_of("lost", "code"), Message{.value = "{"}, Message{.key = "k"}});
  for (const TopicContract* contract : {&by_field, &by_header}) {
    EXPECT_THAT(contract->report().violations,
                ElementsAre(AllOf(HasSubstr("record 2 of"), HasSubstr("void-reader")),
                            HasSubstr("but got \"lost\""), HasSubstr("but got none"),
                            HasSubstr("record 5 of events/0 (key \"k\")")));
  }
  EXPECT_EQ(lenient.report().violated, 1);
}

TEST_F(OnATopic, ARejectedRecordIsNotStoredAndTheProducerGoesOn) {
  const TopicContract contract(kafka, "events", {readers[0]}, {.reject = true, .fail = false});
  support::Producer producer(
      support::with(kafka.client_config("writer"), {{"enable.idempotence", "true"}}));
  producer.produce("events", event_of("paid", "pence"));
  EXPECT_EQ(producer.flush().back().error, RD_KAFKA_RESP_ERR_INVALID_RECORD);
  producer.produce("events", event_of("paid", "cents"));
  EXPECT_EQ(producer.flush().back().offset, 0);
  EXPECT_THAT(contract.report().violations, ElementsAre(HasSubstr("a rejected batch")));
  EXPECT_TRUE(kafka.failures().empty());
}

TEST_F(OnATopic, OnlyClientsAreCheckedAndOnlyWhileTheContractLives) {
  {
    const TopicContract contract(kafka, "events", readers);
    kafka.topic("events").append(numbered(1));
  }
  send(numbered(1));
  EXPECT_TRUE(kafka.failures().empty());
}

TEST_F(OnATopic, FramedKeysAndValuesAreDecoded) {
  SchemaRegistry registry(kafka);
  const int key = registry.add("events-key", {R"("string")"});
  const int value = registry.add("events-value", {"{}", SchemaType::json});
  const Pact keyed = one_message().key("k").json({{"n", integer()}}).build();
  const TopicContract contract(kafka, "events", {keyed});
  send({{framed(key, "\x02k"), framed(value, R"({"n":2})")}, {"k", framed(99, R"({"n":2})")}});
  EXPECT_THAT(contract.report().violations,
              ElementsAre(AllOf(HasSubstr("record 1 of"), HasSubstr("could not be decoded"))));
}

TEST(ASerializer, IsVerifiedThroughItsRegistry) {
  SchemaRegistry registry;
  int id = registry.add("p-value", {R"({"type": "record", "name": "P",
      "fields": [{"name": "n", "type": "int"}]})"});
  const auto serialise = [&] { return framed(id, "\x02"); };
  Provider provider("p");
  provider.message("m", [&] { return registry.decoded({.value = serialise()}); });
  const Pact pact = one_message().json({{"n", integer()}}).build();
  EXPECT_THAT(provider.verify(pact), Verified());
  id = 99;
  EXPECT_THAT(to_string(provider.verify(pact)), HasSubstr("cannot be decoded"));
}

TEST_F(OnATopic, AContractThatWouldCheckNothingIsRefused) {
  const Pact elsewhere = one_message().topic("other").json({{"n", 1}}).build();
  EXPECT_THAT(refusal({}), HasSubstr("nothing would be checked"));
  EXPECT_THAT(refusal({elsewhere}), HasSubstr("nothing would be checked"));
  EXPECT_THAT(refusal(readers, {}, "evnts"), HasSubstr("evnts"));
  EXPECT_THAT(refusal(readers, {.type_at = "$.typ"}), HasSubstr("no interaction has"));
  for (const char* place : {"type", "$", "$.*", "metadata."})
    EXPECT_THAT(refusal(readers, {.type_at = place}), HasSubstr("expected one field"));
}

TEST_F(OnATopic, AFailedVerificationShowsTheDriftFromItsSnapshot) {
  const Pact pact = Pact::parse(
      one_message().given_snapshot("empty", kafka.snapshot()).json({{"n", 1}}).build().to_json());
  Provider provider("p");
  provider.compare_with(kafka).message("m", [] { return "{}"; });
  provider.state("empty", [&](const State& state) {
    EXPECT_TRUE(state.snapshot()->topics.contains("events"));
    kafka.topic("events").append(numbered(2));
  });
  EXPECT_THAT(to_string(provider.verify(pact)),
              AllOf(HasSubstr("differs from the snapshot of \"empty\""), HasSubstr("0 -> 2")));
}

TEST(Tolerances, StandInThePactFile) {
  const Pact plain = one_message().json({{"n", 1}}).build();
  const Pact tolerant = plain.with_extension("tolerates", R"(["replay"])");
  EXPECT_THAT(Pact::parse(tolerant.to_json()).tolerances(), ElementsAre(Tolerance::replay));
  EXPECT_THAT(refusal_of([&] { return plain.with_extension("tolerates", R"(["fire"])"); }),
              HasSubstr("leader_change"));
  EXPECT_THAT(refusal_of([&] { return verify_delivery(plain, "events", {}); }),
              HasSubstr("does not say what it tolerates"));
}

// It reads without a group, and never commits.
Runner assigned_reader(std::size_t records) {
  return [records](Trial& trial) {
    Cluster kafka({.brokers = 3});
    trial.run(kafka, [&] {
      if (records == 0) return;
      support::Consumer consumer(support::with(
          kafka.client_config("reader"), {{"group.id", "g"}, {"enable.auto.commit", "false"}}));
      consumer.assign({{{"events", 0}, Offset{0}}});
      consumer.take(records);
    });
  };
}

TEST(Tolerances, ThatNoRunTestedDoNotPass) {
  const Pact pact = one_message()
                        .json({{"n", 1}})
                        .build()
                        .with_extension("tolerates", R"(["replay", "leader_change"])");
  const auto result = verify_delivery(pact, "events", assigned_reader(1), {.runs = 4});
  EXPECT_FALSE(result.passed());
  EXPECT_THAT(to_string(result), HasSubstr("replay was not tested"));
  EXPECT_THAT(to_string(verify_delivery(pact, "events", assigned_reader(0))),
              HasSubstr("was not given all"));
}

}  // namespace
}  // namespace mini_broker::pact
