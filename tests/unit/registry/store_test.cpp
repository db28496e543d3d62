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
  EXPECT_THAT(registry.incompatibilities("a", {R"("int")"}), ElementsAre());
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

TEST_F(Registry, AnotherSchemaTypeIsIncompatible) {
  EXPECT_THAT(evolving({"message A {}", SchemaType::protobuf}, {R"("int")"}),
              AllOf(StartsWith("409"), HasSubstr("schema type")));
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

// The lines and their GUIDs are those of data folders of formats 1 and 2.
TEST(RegistryChanges, SchemasStoredUnderFormerRulesKeepTheirIdsAndGuids) {
  const auto added = [](int id, const std::string& type, const std::string& text,
                        const std::string& more = "") {
    return fmt::format(
        R"({{"change":"add","subject":"s{0}","version":1,"id":{0},"schemaType":"{1}","schema":"{2}"{3}}})",
        id, type, text, more);
  };
  const std::string fixed = R"({"type":"fixed","name":"tea-shop.F","size":1})";
  SchemaRegistry registry(
      {.replay = {
           added(1, "AVRO", R"(/* c */ {\"type\":\"fixed\",\"name\":\"tea-shop.F\",\"size\":1})"),
           added(2, "JSON", R"({\"type\": \"object\", \"title\": \"T\"})"),
           added(3, "PROTOBUF", R"(hello\r\n)"),
           added(4, "PROTOBUF", "message A {} ",
                 R"(,"references":[{"name":"p.proto","subject":"s3","version":1}])"),
           added(5, "PROTOBUF", "message A { optional int32 n = 1; }"),
           added(6, "AVRO", R"(\"int\")"),
           R"({"change":"compatibility","subject":"s6","value":"NONE"})",
           R"({"change":"delete","subject":"s6","versions":[1],"permanent":false})"}});
  const auto id_of = [&](const std::string& guid) {
    std::string header = "\1";
    for (std::size_t at = 0; at < guid.size(); at += 2)
      header += static_cast<char>(std::stoi(guid.substr(at, 2), nullptr, 16));
    return registry.decode("", {{"__value_schema_id", header}}).schema_id;
  };
  EXPECT_EQ(id_of("9b13af89a806a52a58e4ea32fb8a5862"), 1);
  EXPECT_EQ(id_of("573f70d8e41deb3fb336999a0d111fab"), 2);
  EXPECT_EQ(id_of("68cb7f2c6101a1eadd35b4b71c136e46"), 3);
  EXPECT_EQ(id_of("75604728faa1986157f731e68350fa85"), 4);
  EXPECT_EQ(id_of("c9771887b2ebb2cb1af673e661172fda"), 5);
  EXPECT_EQ(registry.add("s1", {fixed}), 1);
  EXPECT_EQ(registry.add("other", json_schema(R"({"type":"object","title":"T"})")), 2);
  EXPECT_EQ(registry.schema(3).text, "hello\r\n");
  EXPECT_THAT(registry.decode(framed(3, "x")).problem, HasSubstr("stored schema is not valid"));
  EXPECT_THAT(refusal_of([&] {
                registry.add("s3", {"message A {}", SchemaType::protobuf});
              }),
              AllOf(StartsWith("42205"), HasSubstr("NONE")));
  EXPECT_EQ(registry.add("s5", {"message A {}", SchemaType::protobuf}), 7);
  // The level went with the subject's last version.
  registry.add("s6", {R"("long")"});
  EXPECT_THAT(refusal_of([&] { registry.add("s6", {R"("null")"}); }), StartsWith("409"));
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
