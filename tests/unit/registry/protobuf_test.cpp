#include <random>

#include "tests/unit/registry/registry_test.hpp"

namespace mini_broker {
namespace {

using namespace std::string_literals;

Schema proto(const std::string& body, std::vector<SchemaReference> references = {},
             int syntax = 3) {
  return {fmt::format(R"(syntax = "proto{}"; {})", syntax, body), SchemaType::protobuf,
          std::move(references)};
}

class Protobuf : public Registry {
 protected:
  // The JSON, or the problem. The payload begins with the message indexes.
  std::string decoded(const Schema& schema, const std::string& payload) {
    registry.set_compatibility(Compatibility::none);
    const Decoded result = registry.decode(framed(registry.add("any", schema), payload));
    return result.json.value_or(result.problem);
  }
};

TEST_F(Protobuf, FieldsAreJudgedByNumberInBothDirections) {
  struct Change {
    std::string first;
    std::string next;
    std::string verdicts;  // Backward and forward.
    int syntax = 3;
  };
  const std::vector<Change> changes{
      {"", "int32 a = 1;", "yy"},
      {"int32 a = 1;", "bool renamed = 1;", "yy"},
      {"int32 a = 1;", "E a = 1; enum E { NONE = 0; }", "yy"},
      {"int32 a = 1;", "sint32 a = 1;", "--"},
      {"float a = 1;", "double a = 1;", "--"},
      {"string a = 1;", "repeated bytes a = 1;", "yy"},
      {"int32 a = 1;", "repeated int32 a = 1;", "yy"},
      {"optional int32 a = 1;", "repeated int32 a = 1;", "--"},
      {"bytes a = 1;", "M a = 1;", "--"},
      {"M a = 1; message N {}", "N a = 1; message N {}", "--"},
      {"", "message Inner {}", "y-"},
      {"", "map<string, M> a = 1;", "yy"},
      {"map<string, int32> a = 1;", "map<string, int64> b = 1;", "yy"},
      {"map<string, int32> a = 1;", "map<string, string> a = 1;", "--"},
      {"oneof o { bool a = 1; }", "oneof o { bool a = 1; bool b = 2; }", "y-"},
      {"", "oneof o { bool a = 1; bool b = 2; }", "yy"},
      {"oneof o { bool a = 1; bool b = 2; }", "bool a = 1; bool b = 2;", "y-"},
      {"", "required bool a = 1;", "--", 2}};
  for (const auto& [first, next, verdicts, syntax] : changes) {
    const Schema one = proto("message M {" + first + "}", {}, syntax);
    const Schema other = proto("message M {" + next + "}", {}, syntax);
    EXPECT_EQ(verdicts_between(one, other), verdicts) << first << " to " << next;
  }
  EXPECT_EQ(verdicts_between(proto("package a; message M {}"), proto("package b; message M {}")),
            "--");
}

TEST_F(Protobuf, ImportsAreComparedAndDecoded) {
  registry.set_compatibility("price", Compatibility::none);
  registry.add("price", proto("package till; message Price { int32 cents = 1; }"));
  registry.add("price", proto("package till; message Price { string cents = 1; }"));
  const auto order = [](int version) {
    return proto(R"(import "price.proto"; message Order { till.Price price = 1; })",
                 {{"price.proto", "price", version}});
  };
  EXPECT_THAT(evolving(order(1), order(2)),
              HasSubstr(R"($.Order.price.cents: "int32" is written)"));
  EXPECT_EQ(decoded(order(1), "\0\x0a\x02\x08\x05"s), R"({"price":{"cents":5}})");
}

TEST_F(Protobuf, TextIsServedInOneLayoutWithoutComments) {
  const Schema given = proto(R"(// One sale.
      option go_package = "shop"; package shop; import "confluent/meta.proto"; import "lint.proto";
      enum Size { SMALL=0; }
      message Order { oneof pay { string card=2; } reserved 5 to max, 4;
        map<string,Size> sizes=3 [(lint.skip)=true];
        optional string item=1 [(confluent.field_meta)={tags:"PII"}]; })");
  const int id = registry.add("a", {"\xEF\xBB\xBF" + given.text + "\r\n", given.type});
  EXPECT_EQ(registry.schema(id).text, R"(syntax = "proto3";
package shop;

import "confluent/meta.proto";
import "lint.proto";

option go_package = "shop";

message Order {
  reserved 5 to max;
  reserved 4;

  map<string, Size> sizes = 3 [(lint.skip) = true];
  optional string item = 1 [(confluent.field_meta) = { tags : "PII" }];

  oneof pay {
    string card = 2;
  }
}
enum Size {
  SMALL = 0;
}
)");
  EXPECT_EQ(registry.add("b", registry.schema(id)), id);
}

TEST_F(Protobuf, ABrokenSchemaIsRefusedWithItsPlace) {
  std::string many;
  for (int number = 0; number <= 10'000; ++number) many += fmt::format("message M{} {{}}", number);
  const std::vector<std::pair<Schema, std::string>> cases{
      {{"hello", SchemaType::protobuf}, "line 1, column 1"},
      {{" \n", SchemaType::protobuf}, "empty"},
      {{"m\0e\0"s, SchemaType::protobuf}, "UTF-16"},
      {proto("// One sale.\rmessage M {}\r"), "CR alone"},
      {proto("\nmessage M {\n  int32 a = ;\n}"), "line 3, column 13"},
      {proto("message M { Price a = 1; }"), R"(M.a: "Price" is not defined)"},
      {proto(R"(import "p.proto"; message M { P a = 1; })"),
       R"("p.proto" is not among the references)"},
      {proto("message M { bool a = 1; bool b = 1; }"), "M.b: Field number 1"},
      {proto(repeated("message M {", 9999)), "nested more than 30"},
      {proto("option (a)" + repeated(".b", 9999) + " = 1;"), "nested more than 30"},
      {proto("package a" + repeated(".a", 9999) + ";"), "longer than 512"},
      {proto("message M { reserved 1" + repeated(", 1", 1000) + "; }"), "more than 1000"},
      {proto(many), "10000 messages"},
      {proto(std::string(1 << 20, ' ')), "larger than 1 MiB"}};
  for (const auto& [schema, message] : cases) {
    EXPECT_THAT(adding(schema), AllOf(StartsWith("42201"), HasSubstr(message)));
  }
}

TEST_F(Protobuf, ImportsMayNeitherLoopNorGoTooDeep) {
  const Schema importer = proto(R"(import "a.proto";)");
  registry.add("loop", importer);
  EXPECT_THAT(adding(proto(R"(import "a.proto";)", {{"a.proto", "loop"}})),
              HasSubstr("imports itself"));
  std::string outcome = adding(proto(""), "0");
  int depth = 0;
  while (outcome == "accepted" && depth < 200) {
    const std::string name = std::to_string(depth++);
    outcome = adding(proto("import '" + name + "';", {{name, name}}), std::to_string(depth));
  }
  EXPECT_EQ(depth, 100);
  EXPECT_THAT(outcome, HasSubstr("more than 100 deep"));
}

TEST_F(Protobuf, ValuesBecomePlainJson) {
  const auto with = [&](const std::string& fields, const std::string& bytes) {
    return decoded(
        proto(R"(import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
        enum E { NONE = 0; ONE = 1; } message M {)" +
              fields + "}"),
        '\0' + bytes);
  };
  EXPECT_EQ(
      with("int64 cup_count = 1; double d = 2; optional bool b = 3; M m = 4; repeated E e = 5;",
           ""),
      R"({"cup_count":0,"d":0.0,"e":[]})");
  EXPECT_EQ(with("repeated E e = 1; bytes b = 2;", "\x0a\x02\x01\x07\x12\x01\xff"),
            R"({"e":["ONE",7],"b":"/w=="})");
  EXPECT_EQ(with("map<int32, bool> m = 1;", "\x0a\x02\x08\x02\x0a\x04\x08\x01\x10\x01"),
            R"({"m":{"1":true,"2":false}})");
  EXPECT_EQ(with("google.protobuf.Timestamp t = 1; google.protobuf.Int64Value n = 2;",
                 "\x0a\x02\x08\x01\x12\x02\x08\x03"),
            R"({"t":"1970-01-01T00:00:01Z","n":3})");
}

TEST_F(Protobuf, TheIndexesChooseTheMessageEvenFromAHeader) {
  const Schema schema =
      proto("message A {} message B { map<bool, bool> m = 1; message C { bool c = 1; } }");
  EXPECT_EQ(decoded(schema, "\x04\x02\0\x08\x01"s), R"({"c":true})");
  EXPECT_THAT(decoded(schema, "\x02\x04"), HasSubstr("no message with the index 2"));
  EXPECT_THAT(decoded(schema, ""), HasSubstr("indexes are missing"));
  EXPECT_EQ(registry.decode("", {{"__value_schema_id", framed(1, "\x02\x02")}}).json,
            R"({"m":{}})");
}

TEST_F(Protobuf, BytesThatDoNotFitGiveTheirCause) {
  EXPECT_THAT(decoded(proto("message M { string s = 1; }"), "\0\x0a\x01\xff"s),
              HasSubstr(R"(not a valid "M")"));
  EXPECT_THAT(decoded(proto("message M { required bool b = 1; }", {}, 2), "\0"s),
              HasSubstr("missing: b"));
  std::string deep;
  for (int level = 0; level < 62; ++level) deep = "\x0a"s + static_cast<char>(deep.size()) + deep;
  EXPECT_THAT(decoded(proto("message M { M m = 1; }"), '\0' + deep),
              HasSubstr("nested more than 60"));
  std::string wide = "repeated M m = 1;";
  for (int number = 2; number < 999; ++number) wide += fmt::format("bool b{0} = {0};", number);
  EXPECT_THAT(decoded(proto("message M {" + wide + "}"), '\0' + repeated("\x0a\0"s, 999)),
              HasSubstr("longer than"));
}

TEST_F(Protobuf, AnyBytesGiveValidJsonOrAProblem) {
  const int id = registry.add("a", proto(R"(import "google/protobuf/struct.proto";
      message M { repeated M m = 1; map<string, google.protobuf.Value> v = 2; oneof o { sint64 n = 3; string s = 4; } })"));
  const std::string alphabet = "\0\x01\x02\x04\x08\x0a\x12\x18\x22\xff"s;
  std::mt19937 random(1);
  int readable = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string payload(2 + random() % 4 * 2, '\0');
    for (char& byte : payload) byte = alphabet[random() % alphabet.size()];
    readable += gives_valid_json(framed(id, '\0' + payload)) ? 1 : 0;
  }
  EXPECT_GT(readable, 100);
}

}  // namespace
}  // namespace mini_broker
