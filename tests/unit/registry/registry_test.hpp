#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mini_broker/registry.hpp>

namespace mini_broker {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// The code and message of the call's refusal, or "accepted".
inline std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
    return "accepted";
  } catch (const RegistryError& error) {
    return fmt::format("{} {}", error.code(), error.what());
  }
}

inline std::string avro_record(const std::string& fields, const std::string& name = "Order") {
  return fmt::format(R"({{"type": "record", "name": "{}", "fields": [{}]}})", name, fields);
}

inline Schema json_schema(std::string text, std::vector<SchemaReference> references = {}) {
  return {std::move(text), SchemaType::json, std::move(references)};
}

inline std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int index = 0; index < count; ++index) all += text;
  return all;
}

class Registry : public testing::Test {
 protected:
  std::string adding(const Schema& schema, const std::string& subject = "orders-value") {
    return refusal_of([&] { registry.add(subject, schema); });
  }

  // What happens to `next` in a new subject that holds `first`.
  std::string evolving(const Schema& first, const Schema& next) {
    const std::string subject = fmt::format("subject-{}", ++subjects_);
    registry.add(subject, first);
    return adding(next, subject);
  }

  // Whether each may follow the other: "y-" if only `next` may follow `first`.
  std::string verdicts_between(const Schema& first, const Schema& next) {
    const auto mark = [](const std::string& outcome) {
      return outcome == "accepted" ? "y" : outcome.starts_with("409") ? "-" : outcome;
    };
    const std::string backward = mark(evolving(first, next));
    return backward + mark(evolving(next, first));
  }

  // False if the record gives a problem in place of JSON.
  bool gives_valid_json(const std::string& record) {
    const Decoded result = registry.decode(record);
    EXPECT_NE(result.json.has_value(), !result.problem.empty());
    if (!result.json) return false;
    const int any_json = registry.add("any-json", json_schema("true"));
    EXPECT_EQ(registry.decode(framed(any_json, *result.json)).json, result.json);
    return true;
  }

  SchemaRegistry registry;

 private:
  int subjects_ = 0;
};

}  // namespace mini_broker
