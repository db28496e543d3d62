#include <filesystem>
#include <fstream>
#include <sstream>

#include <mini_broker/gtest.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::with;
using testing::HasSubstr;

void expect_round_trip(Cluster& kafka, const Settings& settings) {
  kafka.create_topic("orders");
  // Past a TLS record, a read buffer and a socket's buffer.
  std::vector<Message> sent = numbered(3);
  sent.insert(sent.end(), 8, Message{.value = std::string(700'000, 'x') + "end"});
  support::Producer producer(settings);
  producer.produce("orders", sent);
  producer.flush();
  support::Consumer consumer(
      with(settings, {{"group.id", "g"}, {"auto.offset.reset", "earliest"}}));
  consumer.subscribe({"orders"});
  const auto received = consumer.take(sent.size());
  for (std::size_t i = 0; i < sent.size(); ++i)
    EXPECT_TRUE(received.at(i).value == sent[i].value) << i;
}

// Returns the client's first error, once the timeline has given the cause.
support::Error turned_away(Cluster& kafka, const Settings& settings, const std::string& cause) {
  // A connection's errors go only to the error callback.
  std::vector<support::Error> errors;
  const support::Handle client =
      support::make_client(RD_KAFKA_PRODUCER, settings, [&](rd_kafka_conf_t* conf) {
        rd_kafka_conf_set_opaque(conf, &errors);
        rd_kafka_conf_set_error_cb(conf, [](rd_kafka_t*, int error, const char*, void* list) {
          static_cast<std::vector<support::Error>*>(list)->push_back(
              static_cast<support::Error>(error));
        });
      });
  kafka.eventually(cause, [&] {
    rd_kafka_poll(client.get(), 1);
    return !errors.empty() && std::ranges::any_of(kafka.history().events, [&](const Event& event) {
      return event.kind == EventKind::bad_request && event.detail.find(cause) != std::string::npos;
    });
  });
  return errors.front();
}

class Mechanism : public testing::TestWithParam<const char*> {
 protected:
  TestCluster kafka{{.users = {{"a,l=ice", "secret"}}, .tls = Tls::on}};
  const Settings settings = with(kafka.client_config("app"), {{"sasl.mechanism", GetParam()}});
};

TEST_P(Mechanism, CarriesRecordsOverTls) { expect_round_trip(kafka, settings); }

TEST_P(Mechanism, RefusesAWrongPassword) {
  EXPECT_EQ(
      turned_away(kafka, with(settings, {{"sasl.password", "guess"}}), "the password is wrong"),
      RD_KAFKA_RESP_ERR__AUTHENTICATION);
}

INSTANTIATE_TEST_SUITE_P(Sasl, Mechanism,
                         testing::Values("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"));

TEST(Sasl, AClientLogsInAsTheUserOfItsName) {
  TestCluster kafka({.users = {{"admin", "one"}, {"billing", "two"}}});
  EXPECT_EQ(kafka.client_config("other").at("sasl.username"), "admin");
  EXPECT_EQ(kafka.client_config("billing").at("sasl.username"), "billing");
  expect_round_trip(kafka, kafka.client_config("billing"));
}

TEST(Sasl, EachPresetHasItsLibrarysNames) {
  Cluster kafka({.users = {{"admin", "one"}}});
  EXPECT_EQ(kafka.client_config("c", "aiokafka-producer").at("sasl_plain_username"), "admin");
  for (const char* wrapper : {"confluent-kafka-go", "rust-rdkafka", "karafka"})
    EXPECT_EQ(kafka.client_config("c", wrapper), kafka.client_config("c", "librdkafka"));
}

TEST(TlsPort, HasACertificateForItsAddressAndForLocalhost) {
  for (const std::string host : {"127.0.0.1", "localhost"}) {
    TestCluster kafka({.tls = Tls::mutual});
    const std::string port = kafka.bootstrap().substr(kafka.bootstrap().find(':'));
    expect_round_trip(kafka, with(kafka.client_config("app"),
                                  {{"bootstrap.servers", host + port},
                                   {"broker.address.family", "v4"},
                                   {"ssl.endpoint.identification.algorithm", "https"}}));
  }
}

TEST(TlsPort, SaysWhatAClientLacks) {
  TestCluster kafka({.tls = Tls::mutual});
  const Cluster other({.tls = Tls::mutual});
  const Certificates& foreign = other.certificates();
  const Settings good = kafka.client_config("app");
  turned_away(kafka, with(good, {{"security.protocol", "PLAINTEXT"}}),
              "it sent plaintext, but this port needs TLS");
  turned_away(kafka, with(good, {{"ssl.ca.location", foreign.ca.file}}),
              "it needs this cluster's CA");
  turned_away(kafka,
              with(good, {{"ssl.certificate.location", foreign.client_certificate.file},
                          {"ssl.key.location", foreign.client_key.file}}),
              "its client certificate was refused");
  Settings anonymous = good;
  anonymous.erase("ssl.certificate.location");
  anonymous.erase("ssl.key.location");
  turned_away(kafka, anonymous, "it showed no client certificate");
}

TEST(TlsFiles, HoldTheTextAndGoWithTheCluster) {
  std::string file;
  {
    const Cluster kafka({.tls = Tls::on});
    file = kafka.certificates().ca.file;
    std::ostringstream content;
    content << std::ifstream(file).rdbuf();
    EXPECT_EQ(content.str(), kafka.certificates().ca.text);
    EXPECT_THAT(content.str(), HasSubstr("BEGIN CERTIFICATE"));
    EXPECT_THROW(Cluster({.tls = Tls::on, .tls_dir = file}), UsageError);
  }
  EXPECT_FALSE(std::filesystem::exists(file));
  EXPECT_THROW(static_cast<void>(Cluster().certificates()), UsageError);
}

}  // namespace
}  // namespace mini_broker
