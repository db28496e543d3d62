// Two changes that the schema registry accepts, and that break a consumer.
#include <mini_broker/gtest_registry.hpp>

#include "consumers.hpp"
#include "payment_service.hpp"
#include "tests/support/producer.hpp"

using namespace mini_broker;
using testing::ElementsAre;
using testing::HasSubstr;

class SchemaChange : public KafkaRegistryTest {
 protected:
  SchemaChange() {
    kafka.create_topic("payments");
    registry.set_compatibility(Compatibility::full_transitive);
  }

  // `add` throws if the registry finds the schema incompatible.
  void publish(const Schema& schema, const std::string& payload) {
    const int id = registry.add("payments-value", schema);
    support::Producer producer(kafka.client_config("payment-service"));
    producer.produce("payments", Message{.value = framed(id, payload)});
    producer.flush();
  }

  // By default a violation fails the test. These tests expect one.
  const pact::ContractOptions watching{.fail = false};
};

TEST_F(SchemaChange, AnAddedFieldIsStoppedOnlyByTheStrictPact) {
  using namespace payment_service;
  const pact::TopicContract standard(kafka, "payments", {consumers::notification(false)}, watching);
  const pact::TopicContract strict(kafka, "payments", {consumers::notification()}, watching);

  publish(avro_schema(), avro());
  publish(avro_schema(R"(, {"name": "discountApplied", "type": "boolean", "default": false})"),
          avro("\x01"));

  EXPECT_EQ(standard.report().checked, 2);
  EXPECT_EQ(standard.report().violated, 0);
  EXPECT_THAT(strict.report().violations,
              ElementsAre(HasSubstr(R"(1.0.0 (strict), in "a payment": $.discountApplied)")));
}

TEST_F(SchemaChange, AnEpochTimestampIsStoppedByThePact) {
  using namespace payment_service;
  const pact::TopicContract contract(kafka, "payments", {consumers::analytics()}, watching);
  const Schema schema = avro_schema(R"(, {"name": "status", "type": "string"},
                                         {"name": "timestamp", "type": "string"})");

  publish(schema, avro(avro_string("settled") + avro_string("2024-06-30T23:59:59")));
  publish(schema, avro(avro_string("settled") + avro_string("1719791999")));

  EXPECT_THAT(contract.report().violations,
              ElementsAre(testing::AllOf(
                  HasSubstr("record 1 of payments/0"), HasSubstr("analytics-service 2.1.0"),
                  HasSubstr("$.timestamp"), HasSubstr("yyyy-MM-dd"), HasSubstr("1719791999"))));
}
