#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mini_broker/registry/formats/json_schema.hpp"

// Confluent's registry does not compare keywords as they stand. It first sorts each schema into
// shapes: {"type": "string", "enum": [...]}, for one, is "all of" a string and an enum.
namespace mini_broker::registry {

enum class ShapeKind {
  anything,
  nothing,
  null,
  boolean,
  number,
  string,
  array,
  object,
  constant,
  enumeration,
  negation,
  condition,
  reference,
  all_of,
  any_of,
  one_of
};

struct Shape {
  [[nodiscard]] bool is_combined() const { return kind >= ShapeKind::all_of; }
  // The keyword's value, or null.
  [[nodiscard]] const json::Json* find(const char* keyword) const;

  ShapeKind kind = ShapeKind::anything;
  // The schema that holds its keywords.
  const json::Json* source = nullptr;
  bool is_integer = false;
  // Made of keywords that stand side by side, and not by "allOf".
  bool is_implied = false;
  std::vector<const Shape*> parts;
};

// The shapes of one schema, each made when first asked for.
class Shapes {
 public:
  explicit Shapes(const JsonSchema& schema);

  // Draft 2019-09 or later, which Confluent reads with another library and other results.
  [[nodiscard]] bool is_modern() const { return is_modern_; }
  const Shape& of(const json::Json& node);
  // Where a reference leads, or else the shape itself.
  const Shape* followed(const Shape* shape);

 private:
  const Shape* add(Shape shape);
  std::vector<const Shape*> parts_of(const json::Json& node);
  const Shape* combination(ShapeKind kind, const json::Json& node, const json::Json& branches);
  void add_types(const json::Json& node, std::vector<const Shape*>& parts);

  const JsonSchema* schema_;
  bool is_modern_;
  std::deque<Shape> shapes_;
  std::unordered_map<const json::Json*, const Shape*> by_node_;
};

std::string_view name_of(const Shape& shape);

}  // namespace mini_broker::registry
