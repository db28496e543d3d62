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

  SchemaRegistry registry;

 private:
  int subjects_ = 0;
};

}  // namespace mini_broker
