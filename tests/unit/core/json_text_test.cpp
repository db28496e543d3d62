#include <random>
#include <string>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/model/json/forms.hpp"

// Our own builder and writers of JSON, against the library's.
namespace mini_broker::json {
namespace {

std::string any_text(std::mt19937& random, unsigned alphabet = 128) {
  std::string text(random() % 12, ' ');
  for (char& letter : text) letter = static_cast<char>(random() % alphabet);
  return random() % 4 == 0 ? text + "é😀" : text;
}

Json any_document(std::mt19937& random, int depth) {
  const Json plain[] = {nullptr, true, -7, UINT64_MAX, 0.5, any_text(random)};
  if (depth == 0 || random() % 4 == 0) return plain[random() % std::size(plain)];
  Json nested = random() % 2 == 0 ? Json::array() : Json::object();
  for (auto count = random() % 5; count > 0; --count) {
    const std::string key = any_text(random);
    (nested.is_array() ? nested.emplace_back() : nested[key]) = any_document(random, depth - 1);
  }
  return nested;
}

TEST(JsonText, DocumentsAndStringsAreAsTheLibraryHasThem) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string text = any_document(random, 4).dump();
    ASSERT_EQ(parse(text).dump(), text);
    ASSERT_NO_THROW(check_syntax(text, {}));
    const std::string prose = any_text(random);
    ASSERT_EQ(prose_literal(prose), Json(prose).dump());
  }
}

TEST(JsonText, ARepeatedKeyIsRefusedWhereverItStands) {
  const std::string text = R"([{"a": 1}, {"a": [{"a": 2}], "b": {}, "a": 3}])";
  EXPECT_THROW(parse(text), UsageError);
  EXPECT_THROW(check_syntax(text, {}), UsageError);
}

TEST(JsonText, ARecordOfAnyBytesIsReadBack) {
  std::mt19937 random(2);
  const auto bytes = [&]() -> std::optional<std::string> {
    if (random() % 5 == 0) return std::nullopt;
    return any_text(random, random() % 2 == 0 ? 128 : 256);
  };
  for (int round = 0; round < 500; ++round) {
    Message record{.key = bytes(), .value = bytes()};
    for (int header = 0; header < round % 3; ++header)
      record.headers.push_back({bytes().value_or(""), bytes()});
    if (round % 2 == 0) record.partition = round;
    if (round % 5 == 0) record.timestamp = record.offset = round;
    const Json form = write_message(record);
    ASSERT_TRUE(read_message(Input(form)) == record) << form;
  }
}

}  // namespace
}  // namespace mini_broker::json
