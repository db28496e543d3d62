#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>

#include <nlohmann/json.hpp>

#include "mini_broker/contracts/matching/value.hpp"

namespace mini_broker::pact {
namespace {

TEST(Documents, AgreeWithTheJsonLibraryOnMutatedTexts) {
  const std::array<std::string, 8> samples{
      R"({"b": [1, -0, -0.0, 2.50, 1e3, -1E-2], "a": {"x": null, "": true}, "b": false})",
      R"( ["a\"\\\/\n\u00e9\ud83d\ude00", "é€", {"k\u0000": ""}, [], {}] )",
      "[18446744073709551615, 18446744073709551616, -9223372036854775808, -9223372036854775809]",
      "[1e308,0.1e+30]",
      "\"\"",
      "10",
      "[[0],{\"a\":1}]",
      std::string(309, '1')};
  const std::string letters = "{}[]\",:\\ \t\n\r\x01\x7f-+.eE019utn\x80\xc0\xc3\xed\xa0\xf4";
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string text = samples[random() % samples.size()];
    for (auto edits = random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      const std::size_t removed = random() % 2;
      const std::size_t added = random() % 2;
      text.replace(at, removed, added, letters[random() % letters.size()]);
    }
    const Document ours(text);
    const auto theirs = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    ASSERT_EQ(ours.error().empty(), !theirs.is_discarded()) << text;
    if (theirs.is_discarded()) continue;
    ++accepted;
    ASSERT_EQ(json_text(ours.root()), theirs.dump()) << text;
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_LT(accepted, 5000);
}

TEST(Documents, DecimalsAreEqualByValue) {
  EXPECT_TRUE(equal(Document("[2.50]").root(), Document("[25e-1]").root()));
  EXPECT_FALSE(equal(Document("2.5").root(), Document("2.6").root()));
}

}  // namespace
}  // namespace mini_broker::pact
