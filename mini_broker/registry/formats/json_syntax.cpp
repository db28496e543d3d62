#include "mini_broker/registry/formats/json_syntax.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <unordered_map>

namespace mini_broker::registry {
namespace {

std::unordered_map<std::string_view, KeywordShape> keyword_table() {
  using enum KeywordShape;
  std::unordered_map<std::string_view, KeywordShape> table;
  const auto add = [&](KeywordShape shape, std::initializer_list<std::string_view> keywords) {
    for (const std::string_view keyword : keywords) table[keyword] = shape;
  };
  add(flag, {"uniqueItems"});
  add(text,
      {"$schema", "$id", "$anchor", "$ref", "$dynamicRef", "$recursiveRef", "pattern", "format"});
  add(number, {"minimum", "maximum", "multipleOf"});
  add(number_or_flag, {"exclusiveMinimum", "exclusiveMaximum"});
  add(count, {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"});
  add(list, {"enum"});
  add(types, {"type"});
  add(names, {"required"});
  add(schema, {"additionalProperties", "additionalItems", "not", "if", "then", "else", "contains",
               "propertyNames", "contentSchema", "unevaluatedProperties", "unevaluatedItems"});
  add(schemas, {"prefixItems", "allOf", "anyOf", "oneOf"});
  add(schema_or_schemas, {"items"});
  add(schema_map, {"definitions", "$defs", "properties", "patternProperties", "dependencies",
                   "dependentSchemas"});
  return table;
}

}  // namespace

KeywordShape keyword_shape(std::string_view name) {
  static const auto table = keyword_table();
  const auto found = table.find(name);
  return found == table.end() ? KeywordShape::anything : found->second;
}

std::string resolve_address(const std::string& base, const std::string& address) {
  if (address.find(':') < address.find('/')) return address;
  if (address.starts_with("//")) return base.substr(0, base.find(':') + 1) + address;
  const std::size_t host = base.find("://");
  const std::size_t root =
      host == std::string::npos ? 0 : std::min(base.find('/', host + 3), base.size());
  std::filesystem::path path = root == base.size() && root > 0 ? "/" : base.substr(root);
  return base.substr(0, root) +
         (path.remove_filename() / address).lexically_normal().generic_string();
}

}  // namespace mini_broker::registry
