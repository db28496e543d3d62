#include <fmt/format.h>
#include <mini_broker/gtest.hpp>

#include "mini_broker/core/topology/listeners.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::with;
using testing::HasSubstr;

// The addresses that a real client is told, once it has written a record.
std::string told_after_a_write(const Settings& settings) {
  support::Producer producer(with(settings, {{"broker.address.family", "v4"}}));
  producer.produce("orders", Message{.value = "v"});
  EXPECT_EQ(producer.flush().at(0).error, RD_KAFKA_RESP_ERR_NO_ERROR);
  const rd_kafka_metadata_t* metadata = nullptr;
  support::must(rd_kafka_metadata(producer.handle(), 1, nullptr, &metadata, 30'000), "metadata");
  std::string told;
  for (int i = 0; i < metadata->broker_cnt; ++i) {
    told += fmt::format("{}{}:{}", i == 0 ? "" : ",", metadata->brokers[i].host,
                        metadata->brokers[i].port);
  }
  rd_kafka_metadata_destroy(metadata);
  return told;
}

TEST(Listeners, EachHasItsOwnProtocolAndAddresses) {
  TestCluster kafka(
      {.brokers = 2,
       .config = {{"listeners", "INSIDE://:0,OUTSIDE://127.0.0.1:0,PEERS://:0,CONTROLLER://:0"},
                  {"advertised.listeners", "OUTSIDE://localhost:0"},
                  {"listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:SASL_SSL,PEERS:SSL"},
                  {"inter.broker.listener.name", "INSIDE"},
                  {"ssl.client.auth", "required"},
                  {"listener.name.outside.plain.sasl.jaas.config",
                   R"(a.PlainLoginModule required username="x" user_app="se\"cret";)"}}});
  kafka.create_topic("orders");
  const Settings outside = kafka.client_config("app");
  EXPECT_EQ(outside.at("security.protocol"), "SASL_SSL");
  EXPECT_EQ(outside.at("sasl.password"), "se\"cret");
  EXPECT_THAT(kafka.bootstrap(), testing::StartsWith("localhost:"));
  EXPECT_EQ(told_after_a_write(outside), kafka.listener("OUTSIDE"));
  EXPECT_EQ(told_after_a_write({{"bootstrap.servers", kafka.listener("INSIDE")}}),
            kafka.listener("INSIDE"));
  const Certificates& pem = kafka.certificates();
  EXPECT_EQ(told_after_a_write({{"bootstrap.servers", kafka.listener("PEERS")},
                                {"security.protocol", "SSL"},
                                {"ssl.ca.location", pem.ca.file},
                                {"ssl.certificate.location", pem.client_certificate.file},
                                {"ssl.key.location", pem.client_key.file}}),
            kafka.listener("PEERS"));
  EXPECT_THROW(static_cast<void>(kafka.listener("CONTROLLER")), UsageError);
}

TEST(Listeners, ClientConfigFollowsTheMechanisms) {
  const Settings scoped{{"listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config",
                         R"(M required unsecuredValidatorRequiredScope="read write";)"}};
  for (const std::string mechanism : {"OAUTHBEARER", "SCRAM-SHA-512"}) {
    TestCluster kafka({.config = with(scoped, {{"sasl.enabled.mechanisms", mechanism}}),
                       .users = {{"app", "secret"}}});
    kafka.create_topic("orders");
    EXPECT_EQ(kafka.client_config("app").at("sasl.mechanism"), mechanism);
    EXPECT_EQ(told_after_a_write(kafka.client_config("app")), kafka.bootstrap());
  }
}

TEST(Listeners, AComposeFilesSettingsArePlannedAsKafkaReadsThem) {
  const auto listeners = plan_listeners(
      {.config = {
           {"listeners", "PLAINTEXT://kafka:29092,\n quorum://kafka:29093, Host://[::]:9092"},
           {"advertised.listeners", "PLAINTEXT://kafka:29092,HOST://localhost:19092"},
           {"controller.listener.names", "QUORUM"},
           {"listener.security.protocol.map", "QUORUM:PLAINTEXT,host:ssl"}}});
  std::vector<std::string> shown;
  shown.reserve(listeners.size());
  for (const ListenerPlan& one : listeners) {
    shown.push_back(fmt::format("{} {} {} {} {} {}", one.name, one.protocol(), one.host, one.port,
                                one.advertised_host, one.advertised_port));
  }
  EXPECT_THAT(shown, testing::ElementsAre("HOST SSL :: 9092 localhost 19092",
                                          "PLAINTEXT PLAINTEXT kafka 29092 kafka 0"));
}

TEST(Listeners, AMistakeIsNamed) {
  const std::string jaas = "listener.name.sasl_ssl.plain.sasl.jaas.config";
  const std::pair<Settings, const char*> mistakes[] = {
      {{{"listeners", "localhost:9092"}}, "must be NAME://HOST:PORT"},
      {{{"listeners", "SSL://localhost"}}, "must be NAME://HOST:PORT"},
      {{{"listeners", "SSL://:65536"}}, "must be NAME://HOST:PORT"},
      {{{"listeners", "SSL://a b:0"}}, "no name or address"},
      {{{"listeners", "SSL://:0,ssl://:0"}}, "has SSL twice"},
      {{{"listeners", "A://:0"}}, "listener A needs a protocol"},
      {{{"listeners", "CONTROLLER://:0"}}, "only the controller's"},
      {{{"listeners", "SSL://:0"}, {"listener.security.protocol.map", "A:TLS"}}, "has \"A:TLS\""},
      {{{"listeners", "SSL://:9092,PLAINTEXT://:9093"}}, "at least 3 apart"},
      {{{"listeners", "SSL://:65534"}}, "must end by 65535"},
      {{{"listeners", "SSL://:0"}, {"advertised.listeners", "A://a:0"}}, "not in listeners"},
      {{{"listeners", "SSL://:0"}, {"advertised.listeners", "SSL://a:1"}}, "a fixed one"},
      {{{"advertised.listeners", "SSL://0.0.0.0:0"}}, "that a client can use"},
      {{{"listeners", "SSL://:0"}, {"ssl.client.auth", "requested"}}, "none or required"},
      {{{"sasl.enabled.mechanisms", "PLAIN,GSSAPI"}}, "has \"GSSAPI\""},
      {{{"listeners", "SASL_SSL://:0"}, {jaas, "M required user_a=\"x\""}}, "closing semicolon"},
      {{{"listeners", "SASL_SSL://:0"}, {jaas, "M required user_a=\"x;"}}, "a closing quote"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { Cluster({.brokers = 3, .config = mistake.first}); },
                testing::ThrowsMessage<UsageError>(HasSubstr(mistake.second)));
  }
}

TEST(Listeners, SecurityThatNoneUsesIsRefused) {
  const Settings plain{{"listeners", "PLAINTEXT://:0"}};
  EXPECT_THROW(Cluster({.config = plain, .users = {{"a", "b"}}}), UsageError);
  EXPECT_THROW(Cluster({.config = plain, .tls = Tls::on}), UsageError);
}

}  // namespace
}  // namespace mini_broker
