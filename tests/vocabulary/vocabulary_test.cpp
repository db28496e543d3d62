#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mini_broker/cluster.hpp>
#include <mini_broker/json.hpp>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "mini_broker/model/rule_code.hpp"
#include "mini_broker/model/vocabulary.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "tests/vocabulary/samples.hpp"

using namespace mini_broker;

void declare_printed_rules(Cluster& kafka);

namespace {

TEST(PrintedRules, DeclareWhatWasPrintedInCpp) {
  Cluster kafka({.brokers = 3});
  declare_printed_rules(kafka);
  Runtime::of(kafka).run([](Broker& broker) {
    int id = 0;
    for (const RuleSpec& sample : sample_rules())
      EXPECT_EQ(to_json(broker.rules.require(++id).spec), to_json(sample));
  });
}

TEST(PrintedRules, ReadAsAUserWouldWriteThem) {
  Point later = reply("Fetch").client("c1");
  later.fields.emplace("after", 1);
  const std::vector<RuleSpec> rules{{committed("g", {"t", 0}, Record{4}),
                                     {move_coordinator({}, 2), Action("trim", {{"before", 3}})}},
                                    {later, {delay(std::chrono::seconds{1})}}};
  EXPECT_EQ(rules_as_code(rules, Language::cpp),
            R"(const Rule rule1 = kafka.when(committed("g", {"t", 0}, Record{4})))"
            R"(.then(move_coordinator({}, 2), Action("trim", {{"before", 3}}));
kafka.when(reply("Fetch").client("c1")).after(rule1).then(delay(std::chrono::milliseconds{1000}));
)");
  EXPECT_EQ(rules_as_code(rules, Language::python),
            R"(import mini_broker as mb
rule1 = kafka.when(mb.committed("g", ("t", 0), 4)))"
            R"(.then(mb.move_coordinator(to=2), mb.Action("trim", before=3))
kafka.when(mb.reply("Fetch").client("c1")).after(rule1).then(mb.delay(ms=1000))
)");
}

TEST(Vocabulary, OffersTheApisThatAreServed) {
  std::vector<std::string_view> served;
  for (const Api& api : served_apis()) served.push_back(name_of(api.key));
  EXPECT_THAT(field_named("api").choices, testing::UnorderedElementsAreArray(served));
}

TEST(Builders, TakeAnEmptyRecordWithAndWithoutAGroup) {
  EXPECT_EQ(delivered({"t", 0}, {}), delivered({"t", 0}));
  EXPECT_EQ(delivered("g", {"t", 0}, std::nullopt), delivered({"t", 0}).group("g"));
}

}  // namespace
