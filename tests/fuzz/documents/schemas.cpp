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

// What is served must load again, as it does from a data folder.
void reload_schema(SchemaType type, const ParsedSchema& schema) {
  expect(ParsedSchema(type, schema.canonical(), {}).canonical() == schema.canonical(),
         "the canonical form is its own");
  for (const std::string& form : {schema.normalized(), schema.formatted("serialized")})
    accepts([&] { ParsedSchema(type, form, {}); });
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
  // An Avro field's alias may name its neighbour.
  const bool may_refuse_itself = Type == SchemaType::avro;
  use_schema(*first, input, may_refuse_itself);
  reload_schema(Type, *first);
  const char* const name = Type == SchemaType::protobuf ? "first.proto" : "first.json";
  if (!accepts([&] { second = read(texts[1], {}); }) && !accepts([&] {
        second = read(texts[1], {{name, first}});
      })) {
    return;
  }
  use_schema(*second, input, may_refuse_itself);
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

Seeds protobuf_seeds(Random& random) {
  const std::vector<std::string> fields{
      "optional sint64 a = 1 [default = -1];",
      "repeated float b = 2 [packed = true];",
      "repeated M c = 3;",
      "map<string, M> d = 4;",
      "oneof e { bytes f = 5; bool g = 6; }",
      "optional group H = 7 { optional string i = 1 [default = 'x\\n', json_name = 'I']; }",
      "optional google.protobuf.Value j = 8 [(confluent.field_meta) = { tags: ['t'] }];",
      "enum K { K0 = 0; reserved 2 to max; } optional K l = 9 [(unknown).x = 1.5];",
      "reserved 20, 22 to 30; reserved 'z';",
      "extensions 99; extend M { optional M n = 99; }",
      "message O { option deprecated = true; required fixed32 p = 1; }"};
  const auto schema = [&] {
    std::string text = R"(syntax = "proto2"; package p; import "google/protobuf/struct.proto";
        import public "confluent/meta.proto"; service S { rpc R (M) returns (stream M); } message M {)";
    for (const std::string& field : fields) text += random() % 2 == 0 ? field : "";
    return text + '}';
  };
  Seeds seeds;
  for (int count = 0; count < 60; ++count) {
    std::string first = schema();
    if (count % 2 == 0)
      first = ParsedSchema(SchemaType::protobuf, first, {}).formatted("serialized");
    const std::string second = count % 8 == 0 ? R"(import public "first.proto";)" : schema();
    seeds.push_back(first + '\0' + second + '\0' + '\0' +
                    "\x08\x01\x1a\x02\x30\x01\x22\x03\x0a\x01k\x3b\x3c\x42\x02\x20\x01");
  }
  return seeds;
}

}  // namespace

FuzzTarget protobuf_target() {
  return {"protobuf", run_schemas<SchemaType::protobuf>, protobuf_seeds};
}

FuzzTarget avro_target() { return {"avro", run_schemas<SchemaType::avro>, avro_seeds, 2}; }

FuzzTarget json_schema_target() {
  return {"json_schema", run_schemas<SchemaType::json>, json_schema_seeds, 2};
}

}  // namespace mini_broker::fuzz
