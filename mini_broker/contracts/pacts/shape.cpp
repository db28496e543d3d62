#include <cmath>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/matching/path.hpp"
#include "mini_broker/contracts/pacts/shape_parts.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

Shape plain(Json example) {
  Shape::Parts parts;
  parts.example = std::move(example);
  return Shape(std::move(parts));
}

Shape ruled(Shape::Parts parts, const char* match, Json matcher = Json::object()) {
  matcher["match"] = match;
  Json& list = parts.rules[""];
  if (list.is_null()) list["combine"] = "AND";
  if (list["combine"] == "OR") refuse("either() cannot be joined with another rule");
  list["matchers"].push_back(std::move(matcher));
  return Shape(std::move(parts));
}

Shape ruled(const Shape& shape, const char* match, Json matcher = Json::object()) {
  return ruled(shape.parts(), match, std::move(matcher));
}

Shape::Parts in_v4(Shape::Parts parts) {
  parts.needs_v4 = true;
  return parts;
}

void adopt_rules(Shape::Parts& parent, const std::string& step, const Shape& child) {
  for (const auto& [path, list] : child.parts().rules) parent.rules[step + path] = list;
  parent.needs_v4 = parent.needs_v4 || child.parts().needs_v4;
}

// The rules on a scalar, where having none means equality.
Json scalar_matchers(const Shape& shape) {
  if (shape.parts().example.is_structured()) {
    refuse("Pact takes no array or object as a key or as one side of either()");
  }
  const Shape explicit_shape = shape.parts().rules.empty() ? exactly(shape) : shape;
  return explicit_shape.parts().rules.at("")["matchers"];
}

Shape::Parts any_key_to(const std::string& example_key, const Shape& value) {
  Shape::Parts parts;
  parts.example[example_key] = value.parts().example;
  // A value with no rule of its own would inherit `values`, and then have to equal the example.
  adopt_rules(parts, ".*", value.parts().rules.contains("") ? value : like(value));
  return ruled(std::move(parts), "values").parts();
}

}  // namespace

Json Shape::Parts::category() const {
  Json category = Json::object();
  for (const auto& [path, list] : rules) category["$" + path] = list;
  return category;
}

Shape::Shape(Parts parts) : parts_(std::make_shared<Parts>(std::move(parts))) {}
Shape::Shape(std::nullptr_t) : Shape(plain(nullptr)) {}
Shape::Shape(const char* text) : Shape(plain(text)) {}
Shape::Shape(const std::string& text) : Shape(plain(text)) {}
Shape::Shape(std::initializer_list<Field> fields) : Shape(object(fields)) {}
Shape Shape::of(bool flag) { return plain(flag); }
Shape Shape::of(std::int64_t number) { return plain(number); }
Shape Shape::of(std::uint64_t number) { return plain(number); }

Shape Shape::of(double number) {
  if (!std::isfinite(number)) refuse("JSON cannot hold {}", number);
  return plain(number);
}

Shape object(const std::vector<Field>& fields) {
  Shape::Parts parts;
  parts.example = Json::object();
  for (const auto& [name, shape] : fields) {
    if (!parts.example.emplace(name, shape.parts().example).second) {
      refuse("the field {} appears twice", json::quote(name));
    }
    if (!shape.parts().rules.empty() && !fits_in_path(name)) {
      refuse("the field {} can have no rule, as a Pact path cannot name it", json::quote(name));
    }
    adopt_rules(parts, key_step(name), shape);
  }
  return Shape(std::move(parts));
}

Shape array(const std::vector<Shape>& items) {
  Shape::Parts parts;
  parts.example = Json::array();
  for (const Shape& item : items) {
    adopt_rules(parts, fmt::format("[{}]", parts.example.size()), item);
    parts.example.push_back(item.parts().example);
  }
  return Shape(std::move(parts));
}

Shape from_json(std::string_view text) { return plain(json::parse(text)); }

Shape like(const Shape& example) { return ruled(example, "type"); }
Shape exactly(const Shape& example) { return ruled(example, "equality"); }
Shape integer(std::int64_t example) { return ruled(example, "integer"); }
Shape decimal(double example) { return ruled(example, "decimal"); }
Shape number(double example) { return ruled(example, "number"); }
Shape boolean(bool example) { return ruled(example, "boolean"); }
Shape null() { return ruled(Shape(nullptr), "null"); }
Shape not_empty(const Shape& example) { return ruled(in_v4(example.parts()), "notEmpty"); }
Shape semver(const std::string& example) { return ruled(in_v4(Shape(example).parts()), "semver"); }

Shape regex(const std::string& pattern, const std::string& example) {
  return ruled(example, "regex", {{"regex", pattern}});
}

Shape uuid(const std::string& example) {
  return regex("[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}",
               example);
}

Shape one_of(const std::vector<std::string>& choices) {
  if (choices.empty()) refuse("one_of() needs a choice");
  std::string pattern;
  for (const std::string& choice : choices) {
    pattern += pattern.empty() ? "^(?:" : "|";
    for (const char c : choice) {
      if (std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
  }
  return regex(pattern + ")$", choices.front());
}

Shape includes(const std::string& part, const std::string& example) {
  return ruled(example, "include", {{"value", part}});
}

Shape date(const std::string& format, const std::string& example) {
  return ruled(example, "date", {{"format", format}});
}

Shape time_of_day(const std::string& format, const std::string& example) {
  return ruled(example, "time", {{"format", format}});
}

Shape datetime(const std::string& format, const std::string& example) {
  return ruled(example, "datetime", {{"format", format}});
}

Shape content_type(const std::string& type, const std::string& example) {
  return ruled(example, "contentType", {{"value", type}});
}

Shape either(const Shape& first, const Shape& second) {
  Json matchers = Json::array();
  for (const Shape* side : {&first, &second}) {
    const Json& example = side->parts().example;
    const Json own = scalar_matchers(example.is_null() ? null() : *side);
    if (own.size() > 1 && side->parts().rules.at("")["combine"] != "OR") {
      refuse("each side of either() takes one rule");
    }
    for (const Json& matcher : own) {
      // "type" and "equality" compare with the example, and a pact holds only the first side's.
      if (side == &second && (matcher["match"] == "type" || matcher["match"] == "equality")) {
        refuse("the second side of either() cannot be a plain value or like(); put it first");
      }
      matchers.push_back(matcher);
    }
  }
  Shape::Parts parts = first.parts();
  parts.needs_v4 = parts.needs_v4 || second.parts().needs_v4;
  parts.rules[""] = {{"combine", "OR"}, {"matchers", matchers}};
  return Shape(std::move(parts));
}

Shape each_like(const Shape& item, const Size& size) {
  constexpr std::size_t largest_min = 10'000;
  if (size.min > largest_min) refuse("each_like() takes a min of at most {}", largest_min);
  Shape::Parts parts;
  parts.example = Json(std::max<std::size_t>(size.min, 1), item.parts().example);
  adopt_rules(parts, "[*]", item);
  Json bounds{{"min", size.min}};
  if (size.max) bounds["max"] = *size.max;
  return ruled(std::move(parts), "type", bounds);
}

Shape map_of(const std::string& example_key, const Shape& value) {
  return Shape(any_key_to(example_key, value));
}

Shape keyed_by(const Shape& key, const Shape& value) {
  const Json& example = key.parts().example;
  const std::string name = example.is_string() ? example.get<std::string>() : example.dump();
  if (key.parts().rules.empty()) refuse("keyed_by() needs a rule for its keys, such as regex()");
  return ruled(in_v4(any_key_to(name, value)), "eachKey",
               {{"rules", scalar_matchers(key)}, {"value", name}});
}

Shape contains(const std::vector<Shape>& items) {
  Shape::Parts parts;
  parts.example = Json::array();
  Json variants = Json::array();
  for (const Shape& item : items) {
    variants.push_back({{"index", variants.size()}, {"rules", item.parts().category()}});
    parts.example.push_back(item.parts().example);
  }
  return ruled(in_v4(std::move(parts)), "arrayContains", {{"variants", variants}});
}

}  // namespace mini_broker::pact
