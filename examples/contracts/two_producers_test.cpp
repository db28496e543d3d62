// Two services write to one topic, and one of them starts to send the amount as text.
#include <mini_broker/gtest.hpp>

#include "consumers.hpp"
#include "payment_service.hpp"
#include "tests/fixture/scratch.hpp"
#include "tests/support/producer.hpp"

using namespace mini_broker;

TEST(TwoProducers, TheOneThatDriftsIsNamed) {
  const Scratch working_directory;
  const pact::PactFolder folder("contracts");
  folder.publish(consumers::analytics());
  folder.record_deployment({"analytics-service", "2.1.0"}, "production");

  // Under KafkaTest, the cluster's failure would fail this test.
  Cluster kafka;
  kafka.create_topic("payments");
  const pact::TopicContract contract(kafka, "payments", live_consumers(folder, "payment-service"));

  const auto send = [&](const std::string& client, const std::string& value) {
    support::Producer producer(kafka.client_config(client));
    producer.produce("payments", Message{.value = value});
    producer.flush();
  };
  std::string payment = payment_service::json(payment_service::status_and_time);
  send("card-payments", payment);
  send("wallet-payments", payment.replace(payment.find("3.10"), 4, R"("3.10")"));

  ASSERT_EQ(kafka.failures().size(), 1U);
  EXPECT_EQ(kafka.failures().front().message,
            "wallet-payments broke a contract with record 1 of payments/0:\n"
            R"(  analytics-service 2.1.0, in "a payment": )"
            R"($.amount: expected a decimal number, but got "3.10")");
}
