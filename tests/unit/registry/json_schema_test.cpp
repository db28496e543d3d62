#include "tests/unit/registry/registry_test.hpp"

namespace mini_broker {
namespace {

struct Evolution {
  std::string first;
  std::string next;
  std::string verdicts;  // Backward and forward.
};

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
  const std::string modern = R"({"$schema": "https://json-schema.org/draft/2020-12/schema", )";
  const std::string beside =
      R"("$defs": {"a": {"type": "string"}}, "$ref": "#/$defs/a", "maxLength": )";
  const std::vector<Evolution> cases{
      {R"({"type": "integer"})", R"({"type": "number"})", "y-"},
      {R"({"type": "string"})", R"({"type": "string", "format": "uuid", "ours": 1})", "yy"},
      {R"({"type": "object"})", R"({"type": "object", "properties": {)" + text + "}}", "-y"},
      {R"({"type": "object"})", R"({"type": "object", "properties": {"a": {}}})", "yy"},
      {closed(""), closed(text), "y-"},
      {closed(""), R"({"type": "object"})", "y-"},
      {closed(text), closed(text, R"(, "required": ["a"])"), "-y"},
      {closed(""), closed(R"("a": {"default": 1})", R"(, "required": ["a"])"), "y-"},
      {R"({"patternProperties": {"^a": {"type": "integer"}}})",
       R"({"patternProperties": {"^a": {"type": "integer"}}, "properties": {"ab": {"type": "number"}}})",
       "y-"},
      {R"({"dependencies": {"a": ["b", "c"]}})", R"({"dependencies": {"a": ["b"]}})", "y-"},
      {R"({"minimum": 1})", R"({"exclusiveMinimum": 0})", "--"},
      {R"({"multipleOf": 0.3})", R"({"multipleOf": 0.1})", "y-"},
      {R"({"maxLength": 3, "pattern": "a"})", R"({"maxLength": 4})", "y-"},
      {R"({"const": "a"})", R"({"enum": ["b", "a"]})", "--"},
      {R"({"type": "string", "enum": ["a"]})", R"({"type": "string"})", "y-"},
      {R"({"items": {"type": "null"}})", R"({"items": {"type": ["null", "array"]}})", "y-"},
      {R"({"items": [{}], "additionalItems": false})",
       R"({"items": [{}, {"type": "null"}], "additionalItems": false})", "y-"},
      {R"({"type": ["string", "null"]})", R"({"oneOf": [{"type": "null"}, {"type": "string"}]})",
       "-y"},
      {R"({"oneOf": [)" + event("a") + "]}",
       R"({"oneOf": [)" + event("b") + ',' + event("a") + "]}", "y-"},
      {R"({"anyOf": [{"maximum": 1}, {"maximum": 5}]})",
       R"({"anyOf": [{"maximum": 9}, {"maximum": 2}]})", "y-"},
      {R"({"anyOf": [{"maximum": 1}, {"maximum": 5}]})",
       R"({"anyOf": [{"maximum": 9}, {"type": "null"}]})", "--"},
      {tree + R"(integer"}}})", tree + R"(number"}}})", "y-"},
      {R"({"not": {"enum": [1, 2]}})", R"({"not": {"enum": [1]}})", "y-"},
      {R"({"if": {"const": 1}})", R"({"if": {"const": 2}})", "yy"},
      {"{" + beside + "1}", "{" + beside + "2}", "yy"},
      {modern + beside + "1}", modern + beside + "2}", "y-"},
      {modern + R"("unevaluatedProperties": false})",
       modern + R"("unevaluatedProperties": false, "properties": {)" + text + "}}", "y-"}};
  for (const auto& [first, next, verdicts] : cases) {
    EXPECT_EQ(verdicts_between(json_schema(first), json_schema(next)), verdicts)
        << first << " to " << next;
  }
}

TEST_F(Registry, AJsonBranchThatNoLongerFitsIsExplained) {
  EXPECT_THAT(evolving(json_schema(R"({"type": ["null", "string"], "maxLength": 2})"),
                       json_schema(R"({"type": ["null", "string"], "maxLength": 1})")),
              HasSubstr("the reader's maxLength is stricter"));
}

TEST_F(Registry, APatternThatCannotBeReadGivesNoVerdict) {
  EXPECT_THAT(evolving(json_schema(R"({"patternProperties": {"(?!a)b": {}}})"),
                       json_schema(closed(R"("b": {})"))),
              AllOf(StartsWith("42205"), HasSubstr("(?!a)b")));
}

TEST_F(Registry, AJsonSchemaKeepsItsOrderAndDigitsButNotItsSpaces) {
  const int id = registry.add("a", json_schema("{ \"type\": \"number\",\r\n \"maximum\": 1.50 }"));
  EXPECT_EQ(registry.schema(id).text, R"({"type":"number","maximum":1.50})");
  EXPECT_NE(registry.add("a", json_schema(R"({"maximum":1.50,"type":"number"})")), id);
}

TEST_F(Registry, ARefIsResolvedAgainstTheIdAroundIt) {
  const auto order = [](const std::string& ref) {
    return json_schema(R"({"$id": "https://shop.invalid/a/b/order.json", "items": {"$ref": ")" +
                       ref + R"("}, "definitions": {
        "near": {"$id": "n.json", "type": "integer"}, "far": {"$id": "/a/n.json", "type": "number"}}})");
  };
  EXPECT_EQ(verdicts_between(order("./n.json"), order("../n.json")), "y-");
  EXPECT_EQ(verdicts_between(order("#/$defs/far"), order("//shop.invalid/a/n.json")), "yy");
}

TEST_F(Registry, AJsonSchemaIsComparedThroughItsReferences) {
  registry.set_compatibility("money", Compatibility::none);
  registry.add("money", json_schema(R"({"$defs": {"a b": {"type": "number"}}})"));
  registry.add("money", json_schema(R"({"$defs": {"a b": {"type": "integer"}}})"));
  const auto order = [](int version) {
    return json_schema(closed(R"("price": {"$ref": "./money.json#/$defs/a%20b"})"),
                       {{"money.json", "money", version}});
  };
  EXPECT_EQ(evolving(order(2), order(1)), "accepted");
  EXPECT_THAT(evolving(order(1), order(2)), HasSubstr("$.price: number is written"));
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
