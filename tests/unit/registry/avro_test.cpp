#include <random>

#include "tests/unit/registry/registry_test.hpp"

namespace mini_broker {
namespace {

using namespace std::string_literals;

const std::string linked_list = avro_record(R"({"name": "next", "type": ["null", "Order"]})");

class Avro : public Registry {
 protected:
  // The JSON, or the problem.
  std::string decoded(const std::string& schema, const std::string& payload) {
    registry.set_compatibility(Compatibility::none);
    const Decoded result = registry.decode(framed(registry.add("any", {schema}), payload));
    return result.json.value_or(result.problem);
  }
};

TEST_F(Avro, ABrokenSchemaIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\n\"type\": }", "line 2, column 9"},
      {"", "not valid JSON"},
      {"7", "found 7"},
      {avro_record(R"({"name": "n", "type": "integer"})"), "fields[0].type: unknown type"},
      {avro_record(R"({"name": "n"})"), R"(fields[0]: missing field "type")"},
      {avro_record(R"({"name": "a-b", "type": "int"})"), "fields[0].name: expected a name"},
      {avro_record("", "tea-shop.Order"), "name: \"tea-shop.Order\" is not a valid name"},
      {avro_record(R"({"name": "café", "type": "int"})"), "fields[0].name: "},
      {avro_record(R"({"name": "n", "type": "int"}, {"name": "n", "type": "int"})"), "twice"},
      {avro_record(R"({"name": "n", "type": "int", "default": null})"), "fields[0].default"},
      {avro_record(R"({"name": "n", "type": "int", "default": 2147483648})"), "fields[0].default"},
      {avro_record(R"({"name": "n", "type": )" + avro_record("") + "}"), "defined already"},
      {R"(["int", ["long"]])", "[1]: a union may not"},
      {R"(["int", {"type": "int", "logicalType": "date"}])", "[1]: the union holds"},
      {R"({"type": "enum", "name": "E", "symbols": ["A"], "default": "B"})", "default: expected"},
      {R"({"type": "fixed", "name": "F", "size": -1})", "size: expected"},
      {repeated("[", 200), "nested more than 128"},
      {std::string(5 << 20, ' '), "larger than 4 MiB"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(adding({text}), AllOf(StartsWith("42201"), HasSubstr(message)));
  }
}

TEST_F(Avro, ASchemaIsServedAsApacheAvroWritesIt) {
  const int id = registry.add("a", {R"(// One sale.
      {"z": 1.50, "a": 2, "aliases": ["shop.Sale"], "name": "shop.Order", "type": "record", "fields": [
        {"order": "ascending", "default": "S", "type": "shop.Size", "name": "early"},
        {"name": "late", "type": {"symbols": ["S"], "name": "Size", "type": "enum"}},
        {"name": "n", "type": {"type": "int"}}]})"});
  EXPECT_EQ(
      registry.schema(id).text,
      R"({"type":"record","name":"Order","namespace":"shop","fields":[)"
      R"({"name":"early","type":{"type":"enum","name":"Size","symbols":["S"]},"default":"S"},)"
      R"({"name":"late","type":"Size"},{"name":"n","type":"int"}],"z":1.50,"a":2,"aliases":["Sale"]})");
}

TEST_F(Avro, ASchemaIsFoundWithItsReferencesWrittenOut) {
  const std::string zip = R"({"type": "fixed", "name": "Zip", "size": 2})";
  registry.add("zip", {zip});
  const int id = registry.add("a", {.text = R"(["null", "Zip"])", .references = {{"Zip", "zip"}}});
  EXPECT_EQ(registry.add("a", {R"(["null", )" + zip + "]"}), id);
  EXPECT_NE(registry.add("a", {R"(["null", "int", )" + zip + "]"}), id);
}

TEST_F(Avro, FieldsPairByNameOrAliasAndElseNeedADefault) {
  const Schema old{avro_record(R"({"name": "count", "type": "int"})")};
  const auto with = [&](const std::string& field) { return evolving(old, {avro_record(field)}); };
  EXPECT_EQ(with(R"({"name": "count", "type": ["null", "double"]})"), "accepted");
  EXPECT_EQ(with(R"({"name": "n", "type": "long", "aliases": ["count"]})"), "accepted");
  EXPECT_EQ(with(R"({"name": "n", "type": "string", "default": ""})"), "accepted");
  EXPECT_THAT(with(R"({"name": "n", "type": "int"})"),
              AllOf(StartsWith("409"), HasSubstr("reading version 1: $.n: the field is not")));
  EXPECT_THAT(with(R"({"name": "count", "type": "string"})"), HasSubstr(R"("int" is written)"));
}

TEST_F(Avro, RecursiveTypesAreCompared) {
  EXPECT_EQ(evolving({linked_list},
                     {avro_record(R"({"name": "next", "type": ["null", "int", "Order"]})")}),
            "accepted");
  EXPECT_THAT(evolving({linked_list}, {avro_record(R"({"name": "next", "type": "Order"})")}),
              StartsWith("409"));
}

TEST_F(Avro, AComparisonPastTheLimitsIsRefused) {
  std::string types = avro_record("", "R0");
  for (int link = 1; link < 300; ++link) {
    types += ',' + avro_record(fmt::format(R"({{"name": "n", "type": "R{}"}})", link - 1),
                               fmt::format("R{}", link));
  }
  const auto chain = [&](const std::string& holder) {
    return Schema{avro_record(fmt::format(
        R"({{"name": "{}", "type": ["null", {}], "default": null}}, {{"name": "n", "type": "R299"}})",
        holder, types))};
  };
  EXPECT_THAT(evolving(chain("a"), chain("b")), AllOf(StartsWith("42205"), HasSubstr("256 deep")));
}

TEST_F(Avro, ValuesBecomePlainJson) {
  const std::string decimal =
      R"({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2})";
  EXPECT_EQ(decoded(R"("long")", "\x03"), "-2");
  EXPECT_EQ(decoded(R"("double")", "\0\0\0\0\0\0\0\x40"s), "2.0");
  EXPECT_EQ(decoded(R"("float")", "\0\0\xc0\x7f"s), R"("NaN")");
  EXPECT_EQ(decoded(R"("string")", "\x08\"\n\xc3\xa9"), "\"\\\"\\u000a\xc3\xa9\"");
  EXPECT_EQ(decoded(R"(["bytes"])", "\0\x04\xff."s), R"("\u00ff.")");
  EXPECT_EQ(decoded(R"("bytes")", "\x02z"), R"("\u0002z")");
  EXPECT_EQ(decoded(R"("bytes")", ""), R"("")");
  EXPECT_EQ(decoded(decimal, "\x27\x10"), "100.00");
  EXPECT_EQ(decoded(decimal, "\xfb"), "-0.05");
  EXPECT_EQ(decoded(R"({"type": "array", "items": "int"})", "\x01\x02\x02\x02\x04\0"s), "[1,2]");
  EXPECT_EQ(decoded(R"({"type": "map", "values": "boolean"})", "\x02\x02k\x01\0"s),
            R"({"k":true})");
  EXPECT_EQ(decoded(linked_list, "\x02\0"s), R"({"next":{"next":null}})");
}

TEST_F(Avro, BytesThatDoNotFitGiveTheirCause) {
  EXPECT_EQ(decoded(linked_list, "\x02\x04"), "$.next.next: there is no branch or symbol 2");
  EXPECT_THAT(decoded(R"("string")", "\xfe\xff\xff\xff\x0f"), HasSubstr("end too soon"));
  EXPECT_THAT(decoded(R"("string")", "\x02\xff"), HasSubstr("not UTF-8"));
  EXPECT_THAT(decoded(R"("int")", "\x80\x80\x80\x80\x10"), HasSubstr("out of range"));
  EXPECT_THAT(decoded(R"("int")", "\x02xy"), HasSubstr("2 bytes follow"));
  EXPECT_THAT(decoded(linked_list, repeated("\x02", 1000)), HasSubstr("nested more than 128"));
  EXPECT_THAT(decoded(avro_record(R"({"name": "n", "type": "Order"})"), ""), HasSubstr("nested"));
  EXPECT_THAT(decoded(R"({"type": "array", "items": "null"})", "\xfe\xff\xff\xff\x0f\0"s),
              HasSubstr("longer than"));
}

TEST_F(Avro, OnlyAKnownFrameIsDecoded) {
  const int id = registry.add("a", {R"("int")"});
  EXPECT_FALSE(registry.decode("plain text").framed);
  EXPECT_FALSE(registry.decode("\0\0"s).framed);
  EXPECT_EQ(registry.decode(framed(9, "")).problem, "Schema 9 not found");
  const std::vector<Header> headers{{"__key_schema_id", framed(id, "")}};
  EXPECT_EQ(registry.decode("\x02", headers, RecordPart::key).json, "1");
  EXPECT_FALSE(registry.decode("\x02", headers).framed);
}

TEST_F(Avro, AnyBytesGiveValidJsonOrAProblem) {
  const int id = registry.add("a", {avro_record(R"({"name": "n", "type": ["null", "boolean", "long",
      "float", "string", "bytes", {"type": "array", "items": "Order"},
      {"type": "map", "values": "Order"}, "Order"]})")});
  std::mt19937 random(1);
  int readable = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string payload(random() % 8, '\0');
    for (char& byte : payload)
      byte = static_cast<char>(random() % 4 == 0 ? random() : random() % 9 * 2);
    readable += gives_valid_json(framed(id, payload)) ? 1 : 0;
  }
  EXPECT_GT(readable, 100);
}

}  // namespace
}  // namespace mini_broker
