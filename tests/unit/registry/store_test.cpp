#include <stdexcept>
#include <thread>

#include "tests/unit/registry/registry_test.hpp"

namespace mini_broker {
namespace {

TEST_F(Registry, IdsRiseAcrossSubjectsAndVersionsWithinOne) {
  EXPECT_EQ(registry.add("a", {R"("int")"}), 1);
  EXPECT_EQ(registry.add("b", {R"("long")"}), 2);
  EXPECT_EQ(registry.add("a", {R"("long")"}), 2);
  EXPECT_EQ(registry.add("a", {R"("int")"}), 1);
  EXPECT_THAT(registry.subjects(), ElementsAre("a", "b"));
  ASSERT_EQ(registry.versions("a").size(), 2U);
  EXPECT_EQ(registry.versions("a").back().version, 2);
  EXPECT_EQ(registry.schema(2).text, R"("long")");
  EXPECT_THAT(refusal_of([&] { static_cast<void>(registry.schema(3)); }), StartsWith("40403"));
  EXPECT_THAT(adding({R"("int")"}, "a\nb"), StartsWith("42208"));
}

TEST_F(Registry, SpellingMakesNoNewSchema) {
  const int id = registry.add("a", {avro_record(R"({"name": "n", "type": "int"})", "shop.Order")});
  EXPECT_EQ(
      registry.add("a", {"\xEF\xBB\xBF/* ours */ {\"namespace\": \"shop\",\r\n"
                         R"("name": "Order", "fields": [{"type": {"type": "int"}, "name": "n"}],
                                  "type": "record"})"}),
      id);
  EXPECT_NE(registry.add("a", {avro_record(R"({"name": "n", "type": "int", "doc": "How many"})",
                                           "shop.Order")}),
            id);
}

TEST_F(Registry, EachLevelLooksInItsDirectionAndAtItsVersions) {
  const auto symbols = [](const std::string& list) {
    return Schema{fmt::format(R"({{"type": "enum", "name": "E", "symbols": [{}]}})", list)};
  };
  registry.set_compatibility(Compatibility::none);
  registry.add("e", symbols(R"("A", "B")"));
  registry.add("e", symbols(R"("A", "C")"));
  const std::vector<Schema> candidates{
      symbols(R"("A", "B", "C")"),
      symbols(R"("A", "C", "D")"),
      symbols(R"("A")"),
      symbols(R"("C")"),
      symbols(R"("C", "A")"),
      symbols(R"("D")"),
      {R"({"type": "enum", "name": "E", "symbols": ["A"], "default": "A"})"}};
  const auto passes = [&](Compatibility level) {
    registry.set_compatibility("e", level);
    std::string marks;
    for (const Schema& next : candidates) {
      marks += registry.incompatibilities("e", next).empty() ? 'y' : '-';
    }
    return marks;
  };
  EXPECT_EQ(passes(Compatibility::none), "yyyyyyy");
  EXPECT_EQ(passes(Compatibility::backward), "yy--y-y");
  EXPECT_EQ(passes(Compatibility::backward_transitive), "y-----y");
  EXPECT_EQ(passes(Compatibility::forward), "--yyy-y");
  EXPECT_EQ(passes(Compatibility::forward_transitive), "--y---y");
  EXPECT_EQ(passes(Compatibility::full), "----y-y");
  EXPECT_EQ(passes(Compatibility::full_transitive), "------y");
}

TEST_F(Registry, AChangeOfProtobufIsRefusedUnlessNothingIsChecked) {
  const Schema first{"message A {}\n", SchemaType::protobuf};
  const Schema next{"message A { int32 n = 1; }", SchemaType::protobuf};
  EXPECT_EQ(registry.add("a", first), registry.add("a", {"message A {}\r\n", first.type}));
  EXPECT_THAT(adding(next, "a"), AllOf(StartsWith("42205"), HasSubstr("NONE")));
  EXPECT_THROW(static_cast<void>(registry.incompatibilities("a", next)), RegistryError);
  EXPECT_THAT(adding({R"("int")"}, "a"), AllOf(StartsWith("409"), HasSubstr("schema type")));
  registry.set_compatibility("a", Compatibility::none);
  EXPECT_EQ(adding(next, "a"), "accepted");
}

TEST_F(Registry, ReferencesAreFollowedIntoTheirOwnReferences) {
  registry.add("zip", {R"({"type": "fixed", "name": "Zip", "size": 2})"});
  const std::string address = avro_record(R"({"name": "zip", "type": "Zip"})", "Address");
  registry.add("address", {.text = address, .references = {{"Zip", "zip"}}});
  const Schema order{.text = avro_record(R"({"name": "to", "type": "Address"})"),
                     .references = {{"Address", "address"}}};
  const int id = registry.add("order", order);
  EXPECT_EQ(registry.schema(id).references.at(0).version, 1);
  EXPECT_EQ(registry.decode(framed(id, "AB")).json, R"({"to":{"zip":"AB"}})");

  registry.set_compatibility("address", Compatibility::none);
  registry.add("address", {avro_record(R"({"name": "zip", "type": "int"})", "Address")});
  EXPECT_THAT(adding(order, "order"), AllOf(StartsWith("409"), HasSubstr("$.to.zip")));
  EXPECT_THAT(adding({.text = order.text, .references = {{"Address", "address", 3}}}),
              AllOf(StartsWith("42201"), HasSubstr("Version 3")));
}

TEST(RegistryChanges, ReplayRestoresWhatWasHeard) {
  std::vector<std::string> changes;
  const auto hear = [&](const std::string& change) { changes.push_back(change); };
  SchemaRegistry first({.on_change = hear});
  first.add("part", json_schema(R"({"type": "string"})"));
  Schema whole = json_schema(R"({"$ref": "part.json"})", {{"part.json", "part"}});
  whole.metadata = R"({"properties":{"owner":"shop"}})";
  first.add("whole", whole);
  first.add("whole", whole);
  first.set_compatibility("part", Compatibility::none);
  ASSERT_EQ(changes.size(), 3U);

  SchemaRegistry second({.on_change = hear, .replay = changes});
  EXPECT_EQ(second.add("whole", whole), 2);
  EXPECT_EQ(second.schema(2).metadata, whole.metadata);
  EXPECT_EQ(changes.size(), 3U);
  EXPECT_EQ(second.add("part", {R"("int")"}), 3);
  for (const std::string& broken : {changes[0], std::string("{")}) {
    EXPECT_THAT(
        [&] {
          SchemaRegistry({.replay = {changes[0], broken}});
        },
        testing::ThrowsMessage<UsageError>(StartsWith("replay[1]: ")));
  }
}

TEST(RegistryChanges, AChangeThatCannotBeStoredIsNotMade) {
  SchemaRegistry registry(
      {.on_change = [](const std::string&) { throw std::runtime_error("disk full"); }});
  EXPECT_THAT(refusal_of([&] { registry.add("a", {R"("int")"}); }),
              AllOf(StartsWith("50001"), HasSubstr("disk full")));
  EXPECT_THAT(registry.subjects(), ElementsAre());
}

TEST_F(Registry, ThreadsAddAndDecodeAtOnce) {
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int number = 0; number < 20; ++number) {
        const std::string name = fmt::format("f{}", number);
        const int id =
            registry.add(name, {avro_record(R"({"type": "int", "name": ")" + name + "\"}")});
        EXPECT_EQ(registry.decode(framed(id, "\x02")).json, "{\"" + name + "\":1}");
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(registry.add("last", {R"("int")"}), 21);
}

}  // namespace
}  // namespace mini_broker
