#include "tests/unit/registry/registry_test.hpp"

namespace mini_broker {
namespace {

struct Evolution {
  std::string first;
  std::string next;
  // How the refusal begins.
  std::string backward;
  std::string forward;
};

const std::string yes = "accepted";
const std::string no = "409";
const std::string unknown = "42205";

std::string closed(const std::string& properties, const std::string& more = "") {
  return fmt::format(
      R"({{"type": "object", "additionalProperties": false, "properties": {{{}}}{}}})", properties,
      more);
}

std::string event(const std::string& kind) {
  return fmt::format(
      R"({{"type": "object", "required": ["kind"], "properties": {{"kind": {{"const": "{}"}}}}}})",
      kind);
}

TEST_F(Registry, JsonSchemaChangesAreJudgedInBothDirections) {
  const std::string text = R"("a": {"type": "string"})";
  const std::string tree = R"({"properties": {"left": {"$ref": "#"}, "n": {"type": ")";
  const std::string both = R"("b": {"anyOf": [{"allOf": [{"minimum": 1}, {"maximum": 2}]}]})";
  const std::vector<Evolution> cases{
      {R"({"type": "integer"})", R"({"type": "number"})", yes, no},
      {R"({"type": "string"})", R"({"type": "string", "title": "T", "x-owner": 1})", yes, yes},
      {R"({"type": "object"})", R"({"type": "object", "properties": {)" + text + "}}", no, yes},
      {R"({"type": "object"})", R"({"type": "object", "properties": {"a": {}}})", yes, yes},
      {closed(""), closed(text), yes, no},
      {closed(both), closed(text + ',' + both), yes, no},
      {closed(""), R"({"type": "object"})", yes, no},
      {closed(text), closed(text, R"(, "required": ["a"])"), no, yes},
      {closed(""), closed(R"("a": {"default": 1})", R"(, "required": ["a"])"), yes, no},
      {closed("", R"(, "patternProperties": {"^a": {"type": "string"}})"), closed(text), no, yes},
      {R"({"minimum": 1})", R"({"exclusiveMinimum": 0})", yes, no},
      {R"({"maximum": 1, "exclusiveMaximum": true})", R"({"maximum": 1})", yes, no},
      {R"({"multipleOf": 6})", R"({"multipleOf": 3})", yes, no},
      {R"({"maxLength": 3, "pattern": "a"})", R"({"maxLength": 4})", yes, no},
      {R"({"const": "a"})", R"({"enum": ["b", "a"]})", yes, no},
      {R"({"items": {"type": "null"}})", R"({"items": {"type": ["null", "array"]}})", yes, no},
      {R"({"type": ["string", "null"]})", R"({"oneOf": [{"type": "null"}, {"type": "string"}]})",
       yes, yes},
      {R"({"oneOf": [)" + event("a") + "]}",
       R"({"oneOf": [)" + event("b") + ',' + event("a") + "]}", yes, no},
      {tree + R"(integer"}}})", tree + R"(number"}}})", yes, no},
      {R"({"type": "integer"})", R"({"oneOf": [{"type": "integer"}, {"type": "number"}]})", unknown,
       no},
      {R"({"not": {"const": 1}})", R"({"not": {"const": 1}, "maxItems": 1})", no, yes},
      {R"({"not": {"const": 1}})", R"({"not": {"const": 2}})", unknown, unknown},
      {R"({"ours": 1})", R"({"ours": 2})", unknown, unknown},
      {R"({"not": {"$ref": "#/$defs/a"}, "$defs": {"a": {"const": 1}}})",
       R"({"not": {"$ref": "#/$defs/a"}, "$defs": {"a": {"const": 2}}})", unknown, unknown},
      {R"({"unevaluatedProperties": false, "properties": {"a": {}}})",
       R"({"unevaluatedProperties": false})", unknown, unknown},
      {"{}", R"({"$schema": "https://json-schema.org/draft/2020-12/schema"})", unknown, unknown}};
  for (const Evolution& change : cases) {
    SCOPED_TRACE(change.first + " to " + change.next);
    const Schema first = json_schema(change.first);
    const Schema next = json_schema(change.next);
    EXPECT_THAT(evolving(first, next), StartsWith(change.backward));
    EXPECT_THAT(evolving(next, first), StartsWith(change.forward));
  }
}

TEST_F(Registry, AJsonSchemaIsComparedThroughItsReferences) {
  registry.set_compatibility("money", Compatibility::none);
  registry.add("money", json_schema(R"({"$defs": {"a b": {"type": "number"}}})"));
  registry.add("money", json_schema(R"({"$defs": {"a b": {"type": "integer"}}})"));
  const auto order = [](int version) {
    return json_schema(closed(R"("price": {"$ref": "./money.json#/$defs/a%20b"})"),
                       {{"money.json", "money", version}});
  };
  EXPECT_EQ(evolving(order(2), order(1)), yes);
  EXPECT_THAT(evolving(order(1), order(2)), HasSubstr("$.price: the type number may be written"));
}

TEST_F(Registry, ABrokenJsonSchemaIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[]", "expected a schema"},
      {closed(R"("a": {"type": "text"})"), "properties.a.type: expected one of"},
      {closed(R"("a": null)"), "properties.a: expected a schema"},
      {R"({"anyOf": [{"required": true}]})", "anyOf[0].required: expected a list"},
      {R"({"minLength": -1})", "minLength: expected a count"},
      {R"({"items": {"$ref": "#/$defs/a"}})", "items.$ref: \"#/$defs/a\" leads nowhere"},
      {R"({"$ref": "other.json"})", "not among the references"},
      {R"({"anyOf": [{"$ref": "#"}]})", "leads to itself"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(adding(json_schema(text)), AllOf(StartsWith("42201"), HasSubstr(message)));
  }
}

TEST_F(Registry, AJsonRecordKeepsItsDigits) {
  const int id = registry.add("a", json_schema("{}"));
  EXPECT_EQ(registry.decode(framed(id, R"({"amount": 1.50})")).json, R"({"amount": 1.50})");
  EXPECT_THAT(registry.decode(framed(id, "{")).problem, HasSubstr("not valid JSON"));
  EXPECT_THAT(registry.decode(framed(id, repeated("[", 9999))).problem, HasSubstr("nested"));
}

}  // namespace
}  // namespace mini_broker
