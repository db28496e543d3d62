#include <thread>
#include <vector>

#include "tests/unit/contracts/payments.hpp"

namespace mini_broker::pact {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Texts = std::vector<std::string>;

Texts mismatches_of(const Pact& pact, const Message& message, std::string_view topic = {}) {
  Texts lines;
  for (const Mismatch& mismatch : pact.interactions().front().check(message, {topic})) {
    lines.push_back(to_string(mismatch));
  }
  return lines;
}

void expect_verdicts(const Shape& shape, const Texts& good, const Texts& bad) {
  const Pact standard = one_message().json({{"v", shape}}).build();
  for (const Pact& pact : {standard, standard.strict()}) {
    const Interaction& interaction = pact.interactions().front();
    for (const auto& value : good) EXPECT_THAT("{\"v\":" + value + "}", Satisfies(pact));
    for (const auto& value : bad) {
      EXPECT_THAT("{\"v\":" + value + "}", Not(Satisfies(pact)));
      EXPECT_FALSE(interaction.matches({.value = "{\"v\":" + value + "}"})) << value;
    }
  }
}

TEST(Matchers, Scalars) {
  expect_verdicts(1, {"1"}, {"1.0", "\"1\"", "2"});
  expect_verdicts(like(1), {"2", "2.5"}, {"\"1\"", "null"});
  expect_verdicts(integer(), {"-4", "18446744073709551616"}, {"1.0", "1e30"});
  expect_verdicts(decimal(), {"1.0", "1e3", "0"}, {"1", "18446744073709551616", "\"1.5\""});
  expect_verdicts(boolean(), {"false", "\"true\""}, {"0", "null"});
  expect_verdicts(regex("\\d+", "1"), {"\"42\"", "42"}, {"\"42x\"", R"("42\n")"});
  expect_verdicts(one_of({"A", "A.B"}), {"\"A.B\""}, {"\"AxB\"", "\"\""});
  expect_verdicts(includes("b", "abc"), {"\"b\""}, {"\"ac\""});
  expect_verdicts(semver(), {"\"1.2.3-rc.1+7\""}, {"\"1.2\"", "\"01.2.3\"", "\"1.2.3-01\""});
  expect_verdicts(not_empty("x"), {"0", "[1]"}, {"\"\"", "null", "[]", "{}"});
  expect_verdicts(either(like("x"), nullptr), {"\"y\"", "null"}, {"1"});
  expect_verdicts(content_type("application/pdf", "JVBERi0x"), {"\"JVBERi0y\""}, {"\"R0lGODlh\""});
}

TEST(Matchers, Dates) {
  expect_verdicts(datetime("yyyy-MM-dd'T'HH:mm:ss", "2024-01-31T10:00:00"),
                  {"\"2024-02-29T23:59:59\""},
                  {"\"1706695200\"", "\"2023-02-29T00:00:00\"", "\"2024-01-31T24:00:00\"",
                   "\"2024-01-31T10:00:00Z\""});
  expect_verdicts(time_of_day("HH:mm[:ss[.SSS]]XXX", "10:00Z"),
                  {"\"10:00:01.5+13:00\"", "\"10:00:01-03:30\""}, {"\"10:00.5Z\"", "\"10:00\""});
  expect_verdicts(date("EEE, d MMMM ''yy VV", "Mon, 1 May '23 UTC"),
                  {"\"Tue, 2 May '23 America/New_York\"", "\"Fri, 2 May '23 UTC\""},
                  {"\"Tue, 2 May '23 Mars/Base\""});
}

TEST(Matchers, Collections) {
  expect_verdicts(array({1, like("a")}), {R"([1,"b"])"}, {R"([2,"b"])", "[1]", R"([1,"b",1])"});
  expect_verdicts(array({}), {"[]"}, {"[1]", "{}"});
  expect_verdicts(each_like({{"n", integer()}, {"unit", exactly("kg")}}, {.max = 2}),
                  {R"([{"n":1,"unit":"kg"},{"n":2,"unit":"kg"}])"},
                  {"[]", R"([{"n":1,"unit":"kg"},{"n":2,"unit":"g"}])"});
  expect_verdicts(each_like(1, {.min = 0, .max = 2}), {"[]", "[5,6]"}, {"[1,2,3]", "[null]"});
  expect_verdicts(map_of("a", {{"n", 1}}), {"{}", R"({"x":{"n":2}})"}, {R"({"x":{}})"});
  expect_verdicts(keyed_by(regex("[A-Z]+", "EUR"), decimal()), {R"({"GBP":1.5})"},
                  {R"({"gbp":1.5})", R"({"GBP":1})"});
  expect_verdicts(contains({"x", {{"id", integer()}}}), {R"([0,{"id":7},"x"])"},
                  {R"(["x"])", R"([{"id":7},"y"])"});
}

TEST(Matchers, MismatchesNameThePlaceAndBothValues) {
  const Pact pact =
      one_message().json({{"items", each_like({{"unit price", decimal()}, {"sku", "a"}})}}).build();
  EXPECT_THAT(mismatches_of(pact, {.value = R"({"items":[{"unit price":2,"sku":"\u001b"},{}]})"}),
              ElementsAre("$.items[0]['unit price']: expected a decimal number, but got 2",
                          "$.items[1].sku: expected a string like \"a\", but got no such field",
                          HasSubstr("$.items[1]['unit price']")));
}

TEST(Matchers, StrictConsumerRejectsAnAddedField) {
  const Message added{.value = payment_json(R"(,"discountApplied":true)")};
  EXPECT_THAT(added, Satisfies(notification_pact("1", false)));
  EXPECT_THAT(mismatches_of(notification_pact(), added),
              ElementsAre("$.discountApplied: expected no such field, as the consumer is strict, "
                          "but got true"));
}

TEST(Matchers, MetadataIsHeadersKeyAndTopic) {
  const Pact pact =
      one_message().json(1).topic("t").key(regex("k\\d", "k1")).header("n", integer(2)).build();
  EXPECT_EQ(pact.examples().front(), (Message{"k1", "1", {{"n", "2"}}}));
  EXPECT_THAT(mismatches_of(pact, {"k7", "1", {{"n", "x"}, {"n", "9"}}}, "t"), ElementsAre());
  EXPECT_THAT(mismatches_of(pact, {{}, "1", {{"contentType", "text/plain"}}}, "u"),
              ElementsAre(HasSubstr("metadata.contentType"), HasSubstr("kafka_messageKey"),
                          "metadata.kafka_topic: expected \"t\", but got \"u\"",
                          "metadata.n: expected 2, but got no such header"));
}

TEST(Matchers, PayloadsThatAreNotJson) {
  for (const auto specification : {Specification::v3, Specification::v4}) {
    const Pact text = one_message(specification).text(regex("id \\d+", "id 1")).build();
    EXPECT_THAT("id 22", Satisfies(text));
    EXPECT_THAT("id \xFF", Not(Satisfies(text)));
    const std::string bytes("\0\xFF", 2);
    EXPECT_EQ(one_message(specification).text(bytes, "image/png").build().examples()[0].value,
              bytes);
    EXPECT_EQ(one_message(specification).json("7").build().examples()[0].value, "\"7\"");
    const Pact tombstone = one_message(specification).tombstone().build();
    EXPECT_THAT(Message{}, Satisfies(tombstone));
    EXPECT_THAT("{}", Not(Satisfies(tombstone)));
  }
}

TEST(Limits, BadPayloadsNameTheCause) {
  const auto reason = [](const std::string& payload) {
    return mismatches_of(notification_pact(), {.value = payload}).at(0);
  };
  EXPECT_THAT(reason("{\n\"a\" 1"), HasSubstr("line 2"));
  EXPECT_THAT(reason(std::string(100'000, '[')), HasSubstr("nested more than 128"));
  EXPECT_THAT(reason(payment_json() + '\0'), HasSubstr("NUL"));
  EXPECT_THAT(reason(std::string((16 << 20) + 1, ' ')), HasSubstr("larger than 16 MiB"));
}

TEST(Limits, RegularExpressionsShareOneAllowance) {
  std::string payload = "[";
  for (int i = 0; i < 1000; ++i) payload += '"' + std::string(40, 'a') + "!b\",";
  const Texts lines = mismatches_of(one_message().json(each_like(regex("(a+)+b", "ab"))).build(),
                                    {.value = payload + "\"ab\"]"});
  ASSERT_EQ(lines.size(), 100);
  EXPECT_THAT(lines.front(), HasSubstr("ran out of steps"));
}

TEST(Limits, NestedArraysCompileInLinearSpace) {
  Shape shape = 1;
  for (int depth = 0; depth < 25; ++depth) shape = each_like(shape);
  EXPECT_THAT(std::string(25, '[') + "2,3" + std::string(25, ']'),
              Satisfies(one_message().json(shape).build().strict()));
}

TEST(Matchers, ThreadsShareAnInteraction) {
  const Interaction interaction = notification_pact().interactions().front();
  const auto work = [&] {
    for (int i = 0; i < 200; ++i) {
      EXPECT_EQ(interaction.matches({.value = payment_json(i % 2 ? ",\"x\":1" : "")}), i % 2 == 0);
    }
  };
  const std::jthread other(work);
  work();
}

}  // namespace
}  // namespace mini_broker::pact
