#pragma once

#include <string>
#include <string_view>

namespace mini_broker::registry {

// What the value of a JSON Schema keyword must be.
enum class KeywordShape {
  anything,
  flag,
  text,
  number,
  number_or_flag,
  count,
  list,
  types,
  names,
  schema,
  schemas,
  schema_or_schemas,
  schema_map
};

KeywordShape keyword_shape(std::string_view name);

// Where an "$id" or "$ref" without a fragment leads from the base address, as in RFC 3986.
std::string resolve_address(const std::string& base, const std::string& address);

}  // namespace mini_broker::registry
