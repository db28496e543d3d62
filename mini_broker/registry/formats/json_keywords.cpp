#include "mini_broker/registry/formats/json_keywords.hpp"

#include <array>
#include <initializer_list>
#include <unordered_map>
#include <utility>

namespace mini_broker::registry {
namespace {

std::unordered_map<std::string_view, Keyword> keyword_table() {
  using Role = KeywordRole;
  using Shape = KeywordShape;
  std::unordered_map<std::string_view, Keyword> table;
  const auto add = [&](Role role, Shape shape, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) table[name] = {shape, role};
  };
  add(Role::note, Shape::anything,
      {"title", "description", "default", "examples", "example", "$comment", "deprecated",
       "readOnly", "writeOnly", "id", "javaType", "existingJavaType"});
  add(Role::note, Shape::text, {"$schema", "$id", "$anchor"});
  add(Role::note, Shape::schema_map, {"definitions", "$defs"});
  add(Role::limit, Shape::anything, {"const"});
  add(Role::limit, Shape::list, {"enum"});
  add(Role::limit, Shape::types, {"type"});
  add(Role::limit, Shape::names, {"required"});
  add(Role::limit, Shape::flag, {"uniqueItems"});
  add(Role::limit, Shape::text, {"pattern", "format"});
  add(Role::limit, Shape::number, {"minimum", "maximum", "multipleOf"});
  add(Role::limit, Shape::number_or_flag, {"exclusiveMinimum", "exclusiveMaximum"});
  add(Role::limit, Shape::count,
      {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"});
  add(Role::limit, Shape::schema, {"additionalProperties", "additionalItems"});
  add(Role::limit, Shape::schemas, {"prefixItems"});
  add(Role::limit, Shape::schema_or_schemas, {"items"});
  add(Role::limit, Shape::schema_map, {"properties", "patternProperties"});
  add(Role::combiner, Shape::text, {"$ref"});
  add(Role::combiner, Shape::schemas, {"allOf", "anyOf", "oneOf"});
  add(Role::opaque, Shape::schema,
      {"not", "if", "then", "else", "contains", "propertyNames", "contentSchema"});
  add(Role::opaque, Shape::schema_map, {"dependencies", "dependentSchemas"});
  add(Role::entangled, Shape::schema, {"unevaluatedProperties", "unevaluatedItems"});
  add(Role::dynamic, Shape::text, {"$dynamicRef", "$recursiveRef"});
  return table;
}

constexpr std::array<std::pair<std::string_view, unsigned>, 7> kind_names{
    {{"null", kinds::null},
     {"boolean", kinds::boolean},
     {"integer", kinds::integer},
     {"number", kinds::number},
     {"string", kinds::string},
     {"array", kinds::array},
     {"object", kinds::object}}};

}  // namespace

Keyword json_keyword(std::string_view name) {
  static const auto table = keyword_table();
  if (const auto found = table.find(name); found != table.end()) return found->second;
  if (name.starts_with("x-") || name.starts_with("connect.") || name.starts_with("confluent:")) {
    return {.role = KeywordRole::note};
  }
  return {};
}

unsigned kinds::named(std::string_view type) {
  for (const auto& [name, bits] : kind_names) {
    if (name == type) return bits;
  }
  return 0;
}

std::string_view kinds::name_of(unsigned bits) {
  if ((bits & fraction) != 0) return "number";
  for (const auto& [name, named_bits] : kind_names) {
    if ((bits & named_bits) != 0) return name;
  }
  return "nothing";
}

}  // namespace mini_broker::registry
