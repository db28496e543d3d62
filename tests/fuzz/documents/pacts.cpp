#include <mini_broker/pact.hpp>

#include "mini_broker/contracts/matching/date_format.hpp"
#include "mini_broker/contracts/matching/path.hpp"
#include "mini_broker/contracts/matching/pattern.hpp"
#include "tests/fuzz/target.hpp"

// An input is a pact, a payload, and a text that serves as key, header, path, regular
// expression and date format.
namespace mini_broker::fuzz {
namespace {

void check_message(const pact::Interaction& interaction, const Message& message) {
  expect(interaction.matches(message) == interaction.check(message).empty(),
         "the quick check and the full one agree");
}

void use_pact(const pact::Pact& read, const Message& message) {
  for (const pact::Interaction& interaction : read.interactions()) {
    check_message(interaction, interaction.example());
    check_message(interaction, message);
    for (const pact::State& state : interaction.states())
      accepts([&] { static_cast<void>(state.snapshot()); });
  }
}

void run_pacts(std::string_view input) {
  const std::string_view text = take_document(input);
  const std::string payload(take_document(input));
  const std::string word(input);
  accepts([&] { pact::parse_path(word); });
  accepts([&] {
    pact::PatternRun run(0);
    static_cast<void>(pact::Pattern(word, pact::Dialect::jvm).matches(payload, run));
  });
  accepts([&] {
    const std::size_t bar = std::min(word.find('|'), word.size());
    static_cast<void>(
        pact::DateFormat(word.substr(0, bar)).matches(word.substr(word.rfind('|') + 1)));
  });
  std::optional<pact::Pact> read;
  if (!accepts([&] { read = pact::Pact::parse(text); })) return;
  const Message message{word, payload, {{"trace.id", word}}};
  use_pact(*read, message);
  if (text.size() % 4 != 0) return;
  expect(pact::Pact::parse(read->to_json()).fingerprint() == read->fingerprint(),
         "a pact reads back");
  if (accepts([&] { read = read->strict(); })) use_pact(*read, message);
}

Seeds pact_seeds(Random& random) {
  using namespace pact;
  const std::vector<Shape> shapes{
      uuid(),
      decimal(),
      integer(),
      number(),
      boolean(),
      null(),
      "plain",
      one_of({"A", "B"}),
      datetime("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-01-31T10:00:00.123+01:00"),
      date("EEE, d MMM yy[ G]", "Wed, 31 Jan 24"),
      time_of_day("h:mm a z", "10:00 AM UTC"),
      either(like("x"), nullptr),
      includes("A", "Ann"),
      array({1, number()}),
      each_like({{"count", integer()}}, {.max = 3}),
      map_of("card", {{"cents", 1}}),
      content_type("application/json", "{}"),
      semver("1.2.3-rc.1+b"),
      not_empty("x"),
      keyed_by(regex("[A-Z]{3}", "EUR"), decimal()),
      contains({"daily", {{"id", integer()}}}),
      like({{"first name", exactly("a")}})};
  const std::vector<std::string> words{
      "1", "$.a[*]['b c'][2].*", "uuuu-DDD QQQ w W|2024-031 Q1 5 1", "YYYY e c F K k n N A|2024 1",
      "VV O ZZZZ x|Europe/Paris GMT+1 GMT+01:00 +01"};
  Seeds seeds{std::string(R"({"consumer":{"name":"c"},"provider":{"name":"p"},"messages":[{
    "description":"m","contents":[4.50,[1,2]],"matchingRules":{"body":{
    "$":{"matchers":[{"match":"ignore-order","min":1}]},"$[*]":{"matchers":[{"match":"type"}]}}},
    "metaData":{"contentType":"application/vnd.schemaregistry.v1+json"}}]})") +
              '\0' + "[[2,1],1.0,3]" + '\0' + R"((?iU)[^\w-.[\u00e9]&&[^\p{Alpha}\0101]]\Qa\E)"};
  for (std::size_t index = 0; index < 3 * shapes.size(); ++index) {
    const Shape& shape = shapes[index % shapes.size()];
    // The builder refuses V4's rules in V3.
    accepts([&] {
      PactBuilder builder({"c",
                           "1",
                           "p",
                           index % 5 == 0,
                           index < shapes.size() ? Specification::v3 : Specification::v4,
                           {Tolerance::redelivery}});
      builder.expects("m").json({{"a", shape}, {"b", shapes[random() % shapes.size()]}});
      if (index % 3 == 0) builder.given("s", {{"n", 1}}).topic("t").key(like("k"));
      if (index % 4 == 0) builder.header("trace.id", regex("[0-9]+", "1"));
      if (index % 7 == 0)
        builder.expects("n").text(regex("n [0-9]", "n 1")).expects("t").tombstone();
      const Pact built = builder.build();
      seeds.push_back(built.to_json() + '\0' + built.interaction("m").example().value.value() +
                      '\0' + words[index % words.size()]);
    });
  }
  return seeds;
}

}  // namespace

FuzzTarget pacts_target() { return {"pacts", run_pacts, pact_seeds, 2}; }

}  // namespace mini_broker::fuzz
