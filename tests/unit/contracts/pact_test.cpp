#include <stdexcept>

#include <mini_broker/cluster.hpp>

#include "tests/fixture/scratch.hpp"
#include "tests/unit/contracts/payments.hpp"

namespace mini_broker::pact {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string pact_text(const std::string& rest) {
  return R"({"consumer":{"name":"c"},"provider":{"name":"p"},)" + rest + "}";
}

std::string refusal_of_rules(const std::string& rules) {
  return refusal_of([&] {
    return Pact::parse(pact_text(
        R"("messages":[{"description":"m","contents":{"a":[1]},"matchingRules":)" + rules + "}]"));
  });
}

std::string refusal_of_matcher(const std::string& matcher) {
  return refusal_of_rules(R"({"body":{"$.a":{"matchers":[)" + matcher + "]}}}");
}

TEST(PactFiles, BrokenPactsNameThePlace) {
  EXPECT_THAT(
      refusal_of_matcher(R"({"match":"typo"})"),
      HasSubstr(R"(messages[0].matchingRules.body["$.a"].matchers[0]: the matcher "typo")"));
  EXPECT_THAT(refusal_of_matcher(R"({"regex":"("})"), HasSubstr("not a regular expression"));
  EXPECT_THAT(refusal_of_matcher(R"({"date":"yyyyTHH"})"), HasSubstr("T means nothing"));
  EXPECT_THAT(refusal_of_matcher(R"({"min":2,"max":1})"), HasSubstr("min is above max"));
  EXPECT_THAT(refusal_of_matcher(R"({"match":"arrayContains","variants":[{"index":4}]})"),
              HasSubstr("item 4"));
  EXPECT_THAT(refusal_of_rules(R"({"body":{"$.a[":{"matchers":[]}}})"), HasSubstr("lacks its ]"));
  EXPECT_THAT(refusal_of_rules(R"({"$.body.a":{"match":"type"}})"), HasSubstr("not a category"));
  EXPECT_THAT(refusal_of([] { return Pact::parse(pact_text(R"("messages":[])")); }),
              HasSubstr("no message interactions"));
  EXPECT_THAT(refusal_of([] { return Pact::load("no/such.json"); }),
              HasSubstr("no/such.json: cannot read the file: No"));
}

TEST(PactFiles, KeepsWhatABrokerServes) {
  const Pact pact = Pact::parse(pact_text(R"("_links":{"pb:consumer-version":{"name":"2.1"}},
    "interactions":[{"type":"Synchronous/HTTP","description":"a call"},
      {"type":"Asynchronous/Messages","description":"m","_id":"1","pending":true,
       "contents":{"content":"{\"a\":1}","encoded":"JSON","contentType":"application/json"}}])"));
  EXPECT_EQ(pact.version(), "2.1");
  EXPECT_THAT(pact.other_interactions(), ElementsAre("a call"));
  EXPECT_THAT(pact.to_json(), HasSubstr("a call"));
  EXPECT_THAT(R"({"a": 1})", Satisfies(pact));
  EXPECT_THAT(Provider("p").message("m", [] { return "{}"; }).verify(pact), Verified());
}

TEST(PactFiles, MetadataThatIsAbsentBreaksThePactUnlessOnlyThePayloadIsAskedAbout) {
  for (const std::string name : {"kind", "kafka_messageKey", "kafka_topic"}) {
    const Pact pact = Pact::parse(pact_text(
        R"("messages":[{"description":"m","contents":{},"metadata":{")" + name + R"(":"x"}}])"));
    EXPECT_THAT(Message{.value = "{}"}, testing::Not(Satisfies(pact))) << name;
    EXPECT_THAT("{}", testing::Not(Satisfies(pact))) << name;
    EXPECT_THAT("{}", Satisfies(pact).payload_only()) << name;
    EXPECT_THAT("[]", testing::Not(Satisfies(pact).payload_only())) << name;
  }
}

TEST(PactFiles, ExtensionsCountInTheFingerprintAndVersionsDoNot) {
  const Scratch scratch;
  const Pact pact = notification_pact();
  const Pact read = Pact::load(pact.with_extension("faults", R"(["replay"])").write("pacts"));
  EXPECT_EQ(read.extension("faults"), R"(["replay"])");
  EXPECT_TRUE(read.is_strict());
  EXPECT_NE(read.fingerprint(), pact.fingerprint());
  EXPECT_EQ(notification_pact("9").fingerprint(), pact.fingerprint());
}

TEST(Builder, RefusesWhatItCannotWrite) {
  const auto refusal = [](const PactBuilder& builder) {
    return refusal_of([&] { return builder.build(); });
  };
  EXPECT_THAT(refusal(one_message().json(uuid("7"))), HasSubstr("breaks its own rules"));
  EXPECT_THAT(refusal(one_message()), HasSubstr("needs json()"));
  EXPECT_THAT(refusal(one_message().json("\xFF")), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(one_message().json(1).expects("m").json(2)), HasSubstr("twice"));
  EXPECT_THAT(refusal(one_message(Specification::v3).json(semver())), HasSubstr("need V4"));
}

TEST(Builder, SeedsATopic) {
  Cluster kafka;
  const Pact pact = notification_pact();
  kafka.create_topic("payments").append(pact.examples());
  EXPECT_THAT(kafka.records({"payments", 0}), ElementsAre(Satisfies(pact, "a payment")));
}

TEST(Providers, SetUpEachStateRoundTheSerialiser) {
  std::vector<std::string> calls;
  Provider provider("payment-service", "2.0.0");
  provider.state(
      "a card was charged", [&](const State& state) { calls.push_back(state.params.at("cents")); },
      [&](const State& /*state*/) { calls.emplace_back("torn down"); });
  provider.message("a payment", [] { return payment_json(); });
  EXPECT_THAT(provider.verify(notification_pact()), Verified());

  provider.message("a payment", []() -> Message { throw std::runtime_error("no database"); });
  EXPECT_THAT(to_string(provider.verify(notification_pact())), HasSubstr("no database"));
  EXPECT_THAT(calls, ElementsAre("1250", "torn down", "1250", "torn down"));
}

TEST(Providers, FailureNamesConsumerVersionPathAndValues) {
  Provider provider("payment-service");
  provider.other_states([](const State& /*state*/) {});
  provider.message("a payment", [] { return payment_json(R"(,"amount":3)"); });
  EXPECT_EQ(to_string(provider.verify(notification_pact())),
            "notification-service 1.0.0 (strict) expects of payment-service:\n"
            "  FAILED: a payment, given a card was charged\n"
            "    $.amount: expected a decimal number, but got 3\n");
}

TEST(Providers, WhatCouldNotBeCheckedDoesNotPass) {
  Provider provider("payment-service");
  EXPECT_THAT(provider.verify(notification_pact()), Not(Verified()));
  provider.message("a payment", [] { return payment_json(); });
  EXPECT_THAT(to_string(provider.verify(notification_pact())),
              AllOf(HasSubstr("FAILED"), HasSubstr("has no handler")));
  EXPECT_THROW((void)provider.verify(std::vector<Pact>{}), UsageError);
  EXPECT_THROW((void)Provider("other").verify(notification_pact()), UsageError);
}

}  // namespace
}  // namespace mini_broker::pact
