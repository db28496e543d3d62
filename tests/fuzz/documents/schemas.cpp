#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/registry/formats/parsed_schema.hpp"
#include "tests/fuzz/target.hpp"

// An input is two schemas, of which the second may refer to the first, and then a payload.
namespace mini_broker::fuzz {
namespace {

using registry::ParsedSchema;
using SchemaPointer = std::shared_ptr<const ParsedSchema>;

void compare_schemas(const ParsedSchema& reader, const ParsedSchema& writer) {
  const registry::Outcome outcome = reader.reads(writer);
  expect(outcome.reasons.empty() == (outcome.verdict == registry::Verdict::yes),
         "a verdict has reasons unless it is yes");
}

void use_schema(const ParsedSchema& schema, std::string_view payload, bool may_refuse_itself) {
  const registry::Verdict verdict = schema.reads(schema).verdict;
  expect(verdict != registry::Verdict::no || may_refuse_itself, "a schema reads itself");
  std::string decoded;
  if (accepts([&] { decoded = schema.to_json(payload); }) && decoded.size() < 100'000)
    json::check_syntax(decoded, {.max_depth = 1000});
}

template <SchemaType Type>
void run_schemas(std::string_view input) {
  const std::string_view texts[] = {take_document(input), take_document(input)};
  SchemaPointer first;
  SchemaPointer second;
  const auto read = [](std::string_view text, const ParsedSchema::References& references) {
    return std::make_shared<const ParsedSchema>(Type, text, references);
  };
  if (!accepts([&] { first = read(texts[0], {}); })) return;
  // An Avro field's alias may name its neighbour, and nothing is proved about "$dynamicRef".
  const auto may_refuse_itself = [](const SchemaPointer& schema) {
    return Type == SchemaType::avro || schema->canonical().find("Ref\"") != std::string::npos;
  };
  use_schema(*first, input, may_refuse_itself(first));
  if (!accepts([&] { second = read(texts[1], {}); }) && !accepts([&] {
        second = read(texts[1], {{"first.json", first}});
      })) {
    return;
  }
  use_schema(*second, input, may_refuse_itself(first) || may_refuse_itself(second));
  compare_schemas(*first, *second);
  compare_schemas(*second, *first);
}

// Puts schemas into the holes, written @, of other schemas.
std::string nested(const std::vector<std::string>& forms, Random& random, int depth) {
  std::string text;
  do {
    text = forms[random() % forms.size()];
  } while (depth == 0 && text.find('@') != std::string::npos);
  for (std::size_t hole = 0; (hole = text.find('@')) != std::string::npos;)
    text.replace(hole, 1, nested(forms, random, depth - 1));
  return text;
}

// Each form stands beside itself and beside another, since comparing goes deepest where two differ
// little.
Seeds schema_seeds(const std::vector<std::string>& forms, Random& random,
                   std::string (*payload)(Random&)) {
  Seeds seeds;
  for (int count = 0; count < 200; ++count) {
    const std::string first = nested(forms, random, 2);
    const std::string second = count % 4 == 0 ? nested(forms, random, 2) : first;
    seeds.push_back(first + '\0' + second + '\0' + payload(random));
  }
  return seeds;
}

Seeds avro_seeds(Random& random) {
  return schema_seeds(
      {R"("int")", R"("long")", R"("float")", R"("double")", R"("bytes")", R"("string")",
       R"({"type":"boolean"})", R"(["null",@])", R"({"type":"array","items":@})",
       R"({"type":"map","values":@})", R"("n.R")",
       R"({"type":"enum","name":"E","symbols":["A","B"],"default":"A"})",
       R"({"type":"fixed","name":"F","size":16,"logicalType":"uuid","aliases":["G"]})",
       R"({"type":"fixed","name":"D","size":4,"logicalType":"decimal","precision":9,"scale":2})",
       R"({"type":"bytes","logicalType":"decimal","precision":30,"scale":3})",
       R"({"type":"record","name":"Nothing","fields":[]})",
       R"({"type":"record","name":"R","namespace":"n","fields":[{"name":"a","type":@,"aliases":["z"]},
           {"name":"next","type":["null","R"],"default":null,"order":"ignore","doc":"d"}]})",
       R"({"type":"record","name":"m.S","aliases":["n.R"],"fields":[{"name":"a","type":@},
           {"name":"b","type":{"type":"map","values":{"type":"array","items":"double"}},
            "default":{"k":[1.5]}},{"name":"c","type":"bytes","default":"\u00ff"}]})"},
      random, [](Random& source) {
        // Small even bytes are lengths, counts and branches.
        std::string bytes = random_bytes(source, source() % 24);
        for (char& byte : bytes) byte &= 2;
        return bytes;
      });
}

Seeds json_schema_seeds(Random& random) {
  return schema_seeds(
      {"true",
       "false",
       "{}",
       R"({"type":["integer","null"],"minimum":1,"exclusiveMaximum":9})",
       R"({"type":"number","multipleOf":0.5,"maximum":3,"exclusiveMinimum":true,"minimum":0})",
       R"({"type":"string","minLength":1,"maxLength":5,"pattern":"^a+$","format":"uuid"})",
       R"({"enum":[1,"a",null,{"k":[]}]})",
       R"({"const":2.0,"default":2,"title":"t"})",
       R"({"type":"array","items":@,"minItems":1,"maxItems":4,"uniqueItems":true})",
       R"({"items":[@,@],"additionalItems":@})",
       R"({"prefixItems":[@],"items":@,"contains":@})",
       R"({"type":"object","properties":{"a":@,"b":@},"required":["a"],"additionalProperties":@})",
       R"({"patternProperties":{"^x":@},"propertyNames":@,"minProperties":1,"maxProperties":3})",
       R"({"dependencies":{"a":["b"],"b":@},"dependentSchemas":{"a":@},"unevaluatedProperties":@})",
       R"({"anyOf":[@,@]})",
       R"({"oneOf":[@,@]})",
       R"({"allOf":[@,@]})",
       R"({"not":@})",
       R"({"if":@,"then":@,"else":@})",
       R"({"$ref":"#"})",
       R"({"$ref":"first.json"})",
       R"({"$ref":"#/definitions/a~1b","definitions":{"a/b":@}})",
       R"({"$schema":"https://json-schema.org/draft/2020-12/schema","$id":"urn:s","$ref":"#x",
           "$defs":{"d":{"$anchor":"x","properties":{"p":@,"q":{"$dynamicRef":"#x"}}}}})"},
      random, [](Random&) { return std::string(R"({"a":[1]})"); });
}

}  // namespace

FuzzTarget avro_target() { return {"avro", run_schemas<SchemaType::avro>, avro_seeds, 2}; }

FuzzTarget json_schema_target() {
  return {"json_schema", run_schemas<SchemaType::json>, json_schema_seeds, 2};
}

}  // namespace mini_broker::fuzz
