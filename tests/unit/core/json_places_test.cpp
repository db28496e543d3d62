#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mini_broker/json.hpp>

#include "mini_broker/base/json/source_text.hpp"

namespace mini_broker {
namespace {

std::string refusal_of_scenario(const std::string& text) {
  try {
    json::in_file("f", text, [&] { return scenario_from_json(text); });
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(JsonPlaces, ARefusalNamesTheLineOfItsValue) {
  const std::pair<std::string, std::string> cases[] = {
      {"{\"topics\": [{\"name\": \"a\"},\n{\"name\": \"b\",\n\"partitions\": 0}]}",
       "f: line 3: topics[1].partitions: expected"},
      {"{\"actions\": [{\"do\": \"rebalance\",\n\"grop\": \"g\"}]}",
       "f: line 2: actions[0]: rebalance has no field"},
      {"{\"seed\": 1,\n\"sead\": 1}", "f: line 2: unknown field"},
      {"{\"seed\": 1,\n\"seed\": 1}", "f: line 2: the key"},
      // One key begins another, and one is spelled with an escape.
      {"{\"config\": {\"a\": \"1\",\n\"a.b\": []}}", "f: line 2: config.a.b: expected"},
      {"{\"seed\": 1,\n\"br\\u006fkers\": 0}", "f: line 2: brokers: expected"}};
  for (const auto& [text, start] : cases)
    EXPECT_THAT(refusal_of_scenario(text), testing::StartsWith(start));
}

}  // namespace
}  // namespace mini_broker
