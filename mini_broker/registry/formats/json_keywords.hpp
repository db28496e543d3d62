#pragma once

#include <string_view>

namespace mini_broker::registry {

// What a keyword's value must be.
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

enum class KeywordRole {
  // Makes no value invalid.
  note,
  // The comparison knows what a change of it means.
  limit,
  // Applies other schemas to the same value; the comparison knows these too.
  combiner,
  // Must stay as it is.
  opaque,
  // Its meaning depends on its neighbours, so they must stay as they are too.
  entangled,
  // Its meaning depends on how the validator came here.
  dynamic
};

struct Keyword {
  KeywordShape shape = KeywordShape::anything;
  KeywordRole role = KeywordRole::opaque;
};

Keyword json_keyword(std::string_view name);

// The kinds of JSON value, as bits. A number is an integer or a fraction.
namespace kinds {
constexpr unsigned null = 1;
constexpr unsigned boolean = 2;
constexpr unsigned integer = 4;
constexpr unsigned fraction = 8;
constexpr unsigned string = 16;
constexpr unsigned array = 32;
constexpr unsigned object = 64;
constexpr unsigned number = integer | fraction;
constexpr unsigned all = 127;

// 0 unless it is a name that "type" takes.
unsigned named(std::string_view type);
// The name of one of these kinds.
std::string_view name_of(unsigned bits);
}  // namespace kinds

}  // namespace mini_broker::registry
