#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tests/unit/contracts/payments.hpp"

// Pacts in the forms that pact-jvm writes. tests/contracts compares verdicts with pact-jvm itself.
namespace mini_broker::pact {
namespace {

using JvmJson = nlohmann::json;

// `contents` is JSON text, and `rules` has one matcher for each path.
Pact jvm_pact(const std::string& contents, const JvmJson& rules,
              const std::string& type = "application/json") {
  JvmJson body = JvmJson::object();
  for (const auto& rule : rules.items()) body[rule.key()]["matchers"].push_back(rule.value());
  return Pact::parse(R"({"consumer":{"name":"c"},"provider":{"name":"p"},
    "metadata":{"pact-jvm":{"version":"4.6.17"}},
    "messages":[{"description":"m","metaData":{"contentType":")" +
                     type + R"("},"contents":)" + contents + R"(,"matchingRules":{"body":)" +
                     body.dump() + "}}]}");
}

bool jvm_accepts(const Pact& pact, const std::string& payload) {
  return pact.interactions().front().matches({.value = payload});
}

Pact jvm_pact_of_text(const char* match, const char* field, const char* argument) {
  return jvm_pact(R"(["x"])", {{"$[0]", {{"match", match}, {field, argument}}}});
}

struct TextCase {
  const char* rule;
  const char* good;
  const char* bad;
};

TEST(Jvm, RegularExpressions) {
  for (const auto& [pattern, good, bad] : std::vector<TextCase>{
           {R"([\d-_]+)", "1-_", "A"},
           {R"(\u00e9\uD83D\uDE00)", "é😀", "e😀"},
           {R"([\u0020-\uD7FF]+)", "añ", "\t"},
           {"[0-9&&[^57]]{2}", "12", "15"},
           {"[^a-c[x-z]]", "m", "y"},
           {"[a-z&&b-y&&[^m]]", "c", "m"},
           {R"(\p{Upper}[\p{Punct}\P{ASCII}])", "Aé", "Éé"},
           {R"(\p{IsLatin}\p{IsAlphabetic}\p{InCyrillic})", "añж", "añz"},
           {R"(\0101\Q[a&&\E)", "A[a&&", "A"},
           {R"(\w+)", "cafe", "café"},
           {R"((?U)\w+)", "café", "a b"},
           {"(?iu)é.", "Éa", "É\r"},
       }) {
    const Pact pact = jvm_pact_of_text("regex", "regex", pattern);
    EXPECT_TRUE(jvm_accepts(pact, JvmJson::array({good}).dump())) << pattern;
    EXPECT_FALSE(jvm_accepts(pact, JvmJson::array({bad}).dump())) << pattern;
  }
  EXPECT_FALSE(jvm_accepts(jvm_pact_of_text("regex", "regex", ".*"), "[null]"));
  EXPECT_THAT(refusal_of([] { return jvm_pact_of_text("regex", "regex", "[a&&[b"); }),
              testing::HasSubstr("missing terminating ]"));
}

TEST(Jvm, Times) {
  for (const auto& [format, good, bad] : std::vector<TextCase>{
           {"HH:mmZ", "10:00Z", "10:00"},
           {"HH:mmZZ", "10:00-03:30", "10:00-03:61"},
           {"ss.SSS", "10.123456789", "10.1234567891"},
           {"SSSHH", "12323", "12324"},
           {"h aa z", "9 PM GMT+01:00", "9 PM"},
           {"", "2024-01-31 10:00:00+0100", "2024-01-31T10:00:00Z"},
       }) {
    const Pact pact = jvm_pact_of_text("timestamp", "format", format);
    EXPECT_TRUE(jvm_accepts(pact, JvmJson::array({good}).dump())) << format;
    EXPECT_FALSE(jvm_accepts(pact, JvmJson::array({bad}).dump())) << format;
  }
}

TEST(Jvm, NumbersKeepTheirSpelling) {
  const std::string example = R"({"id":100000000000000000001,"price":4.50,"rate":0.10})";
  const Pact read = jvm_pact(example, {{"$.price", {{"regex", R"(\d\.\d\d)"}}}});
  for (const Pact& pact : {read, Pact::parse(read.strict().with_version("2").to_json())}) {
    EXPECT_EQ(pact.examples().front().value, example);
    EXPECT_TRUE(jvm_accepts(pact, R"({"id":100000000000000000001,"price":1.00,"rate":0.1})"));
    EXPECT_FALSE(jvm_accepts(pact, R"({"id":100000000000000000002,"price":1.00,"rate":0.1})"));
    EXPECT_FALSE(jvm_accepts(pact, R"({"id":100000000000000000001,"price":1.0,"rate":0.1})"));
  }
  // Results that a folder holds for the pact stay valid.
  EXPECT_EQ(jvm_pact("[4.50]", JvmJson::object()).fingerprint(),
            jvm_pact("[4.5]", JvmJson::object()).fingerprint());
}

TEST(Jvm, TheRegistrysTypeIsFramed) {
  const Pact pact =
      jvm_pact(R"({"n":1})", JvmJson::object(), "application/vnd.schemaregistry.v1+json");
  const std::string frame("\0\0\0\0\1", 5);
  EXPECT_EQ(pact.examples().front().value, frame + R"({"n":1})");
  EXPECT_TRUE(jvm_accepts(pact, frame + R"({"n":1})"));
  EXPECT_TRUE(jvm_accepts(pact, R"({"n":1})"));
  EXPECT_FALSE(jvm_accepts(pact, frame + R"({"n":2})"));
  EXPECT_FALSE(jvm_accepts(pact, frame));
  EXPECT_FALSE(jvm_accepts(jvm_pact(R"({"n":1})", JvmJson::object()), frame + R"({"n":1})"));
}

// Each item has a class of letters. Some order of the message must put a fitting letter at each.
TEST(Jvm, IgnoreOrderAgreesWithTryingEveryOrder) {
  std::mt19937 random(7);
  const auto some_letters = [&] {
    return std::string{static_cast<char>('a' + random() % 4),
                       static_cast<char>('a' + random() % 4)};
  };
  int passed = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string further = some_letters();
    const std::vector<std::string> wanted{some_letters(), some_letters(), some_letters()};
    JvmJson rules{{"$", {{"match", "ignore-order"}, {"min", 1}}},
                  {"$[*]", {{"regex", '[' + further + ']'}}}};
    for (std::size_t at = 0; at < wanted.size(); ++at)
      rules["$[" + std::to_string(at) + ']']["regex"] = '[' + wanted[at] + ']';
    std::vector<std::string> items(2 + random() % 4);
    for (std::string& item : items) item = some_letters().substr(1);
    const std::string payload = JvmJson(items).dump();

    bool expected = false;
    std::ranges::sort(items);
    do {
      bool fits = items.size() >= wanted.size();
      for (std::size_t at = 0; at < items.size(); ++at)
        fits = fits && (at < 3 ? wanted[at] : further).find(items[at]) != std::string::npos;
      expected = expected || fits;
    } while (std::ranges::next_permutation(items).found);
    const Pact pact = jvm_pact(R"(["x","x","x"])", rules);
    EXPECT_EQ(jvm_accepts(pact, payload), expected) << rules << payload;
    EXPECT_EQ(jvm_accepts(pact.strict(), payload), expected) << rules << payload;
    passed += static_cast<int>(expected);
  }
  EXPECT_GT(passed, 10);
}

TEST(Jvm, IgnoreOrderReachesInsideAndStaysStrict) {
  const Pact pact = jvm_pact(R"([{"a":[1,2]},3])", {{"$", {{"match", "ignore-order"}}}});
  EXPECT_TRUE(jvm_accepts(pact, R"([3,{"a":[2,1],"b":0}])"));
  EXPECT_FALSE(jvm_accepts(pact.strict(), R"([3,{"a":[2,1],"b":0}])"));
  EXPECT_TRUE(jvm_accepts(pact.strict(), R"([3,{"a":[2,1]}])"));
  EXPECT_FALSE(jvm_accepts(pact, R"([3,{"a":[2,2]}])"));
  EXPECT_FALSE(jvm_accepts(pact, R"([3,{"a":[1,2]},3])"));
}

TEST(Jvm, IgnoreOrderTakesAStepForEachItemThatIsInPlace) {
  std::vector<int> items(5000);
  std::iota(items.begin(), items.end(), 0);
  const std::string text = JvmJson(items).dump();
  EXPECT_TRUE(jvm_accepts(jvm_pact(text, {{"$", {{"match", "ignore-order"}}}}), text));
}

}  // namespace
}  // namespace mini_broker::pact
