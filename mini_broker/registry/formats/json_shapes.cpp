#include "mini_broker/registry/formats/json_shapes.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <set>
#include <utility>

#include <nlohmann/json.hpp>

namespace mini_broker::registry {
namespace {

using json::Json;

// In the order of ShapeKind.
constexpr std::array<std::string_view, 16> shape_names{
    "anything", "nothing", "null", "boolean", "number", "string", "array", "object",
    "const",    "enum",    "not",  "if",      "$ref",   "allOf",  "anyOf", "oneOf"};

Shape typed_shape(const Json& node, const Json& type) {
  const auto& name = type.get_ref<const std::string&>();
  const bool is_integer = name == "integer";
  const auto* const found = std::ranges::find(shape_names, is_integer ? "number" : name);
  return {static_cast<ShapeKind>(found - shape_names.begin()), &node, is_integer};
}

// The kinds that keywords speak of, with or without a "type".
std::vector<ShapeKind> implied_kinds(const Json& node, bool is_modern) {
  const auto has = [&](std::initializer_list<const char*> keywords) {
    return std::ranges::any_of(keywords, [&](const char* name) { return node.contains(name); });
  };
  std::vector<ShapeKind> kinds;
  if (has({"items", "minItems", "maxItems", "uniqueItems", "contains"}) ||
      (is_modern ? has({"prefixItems", "unevaluatedItems"}) : has({"additionalItems"}))) {
    kinds.push_back(ShapeKind::array);
  }
  if (has({"properties", "required", "minProperties", "maxProperties", "patternProperties",
           "additionalProperties", "propertyNames"}) ||
      (is_modern ? has({"dependentRequired", "dependentSchemas", "unevaluatedProperties"})
                 : has({"dependencies"}))) {
    kinds.push_back(ShapeKind::object);
  }
  if (has({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}))
    kinds.push_back(ShapeKind::number);
  if (has({"minLength", "maxLength", "pattern"}) || (!is_modern && has({"format"})))
    kinds.push_back(ShapeKind::string);
  if (has({"if"}) || (!is_modern && has({"then", "else"}))) kinds.push_back(ShapeKind::condition);
  return kinds;
}

}  // namespace

const Json* Shape::find(const char* keyword) const {
  const auto found = source->find(keyword);
  return found == source->end() ? nullptr : &*found;
}

std::string_view name_of(const Shape& shape) {
  return shape.is_integer ? "integer" : shape_names.at(static_cast<std::size_t>(shape.kind));
}

Shapes::Shapes(const JsonSchema& schema)
    : schema_(&schema), is_modern_(schema.declares("/2019-09/") || schema.declares("/2020-12/")) {}

const Shape* Shapes::add(Shape shape) { return &shapes_.emplace_back(std::move(shape)); }

const Shape& Shapes::of(const Json& node) {
  if (const auto known = by_node_.find(&node); known != by_node_.end()) return *known->second;
  std::vector<const Shape*> parts = parts_of(node);
  if (parts.empty())
    parts = {add({node == false ? ShapeKind::nothing : ShapeKind::anything, &node})};
  const Shape* const shape =
      parts.size() == 1
          ? parts.front()
          : add({.kind = ShapeKind::all_of, .source = &node, .is_implied = true, .parts = parts});
  return *(by_node_[&node] = shape);
}

const Shape* Shapes::followed(const Shape* shape) {
  const Json* const target =
      shape->kind == ShapeKind::reference ? schema_->target(*shape->source) : nullptr;
  return target == nullptr ? shape : &of(*target);
}

std::vector<const Shape*> Shapes::parts_of(const Json& node) {
  using enum ShapeKind;
  std::vector<const Shape*> parts;
  for (const ShapeKind kind :
       {reference, enumeration, all_of, any_of, one_of, negation, constant}) {
    const auto value = node.find(shape_names.at(static_cast<std::size_t>(kind)));
    if (value == node.end() || (kind == constant && schema_->declares("/draft-04/"))) continue;
    parts.push_back(kind >= all_of ? combination(kind, node, *value) : add({kind, &node}));
    // The older drafts ignore what stands beside a "$ref".
    if (kind == reference && !is_modern_) return parts;
  }
  add_types(node, parts);
  return parts;
}

const Shape* Shapes::combination(ShapeKind kind, const Json& node, const Json& branches) {
  Shape whole{kind, &node};
  for (const Json& branch : branches) {
    const Shape& part = of(branch);
    // For the newer drafts, Confluent counts each part of such a branch as a branch.
    if (is_modern_ && part.is_implied) {
      whole.parts.insert(whole.parts.end(), part.parts.begin(), part.parts.end());
    } else {
      whole.parts.push_back(&part);
    }
  }
  return add(std::move(whole));
}

void Shapes::add_types(const Json& node, std::vector<const Shape*>& parts) {
  std::set<ShapeKind> declared;
  const auto declare = [&](const Json& name) {
    const Shape* const shape = add(typed_shape(node, name));
    declared.insert(shape->kind);
    return shape;
  };
  if (const auto type = node.find("type"); type != node.end() && type->is_array()) {
    Shape choice{ShapeKind::any_of, &node};
    for (const Json& name : *type) choice.parts.push_back(declare(name));
    parts.push_back(add(std::move(choice)));
  } else if (type != node.end()) {
    parts.push_back(declare(*type));
  }
  for (const ShapeKind kind : implied_kinds(node, is_modern_)) {
    if (!declared.contains(kind)) parts.push_back(add({kind, &node}));
  }
}

}  // namespace mini_broker::registry
