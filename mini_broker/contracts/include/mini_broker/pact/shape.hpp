#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace mini_broker::pact {

struct Field;

// An example value with the rules for what else may stand there. A plain value must be equal, and
// {{"name", shape}, ...} is an object.
class Shape {
 public:
  struct Parts;

  // NOLINTBEGIN(google-explicit-constructor)
  Shape(std::nullptr_t);
  Shape(const char* text);
  Shape(const std::string& text);
  Shape(std::initializer_list<Field> fields);
  template <class Number>
  requires std::is_arithmetic_v<Number> Shape(Number number) : Shape(of(widened(number))) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Shape(Parts parts);

  [[nodiscard]] const Parts& parts() const { return *parts_; }

 private:
  template <class Number>
  static auto widened(Number number) {
    using Whole = std::conditional_t<std::is_signed_v<Number>, std::int64_t, std::uint64_t>;
    using Wide = std::conditional_t<std::floating_point<Number>, double, Whole>;
    return static_cast<std::conditional_t<std::same_as<Number, bool>, bool, Wide>>(number);
  }
  static Shape of(bool flag);
  static Shape of(std::int64_t number);
  static Shape of(std::uint64_t number);
  static Shape of(double number);

  std::shared_ptr<const Parts> parts_;
};

struct Field {
  std::string name;
  Shape shape;
};

struct Size {
  std::size_t min = 1;
  std::optional<std::size_t> max;
};

Shape object(const std::vector<Field>& fields);
// These items, in this order.
Shape array(const std::vector<Shape>& items);
Shape from_json(std::string_view text);

// Any value of the example's type. This holds for the plain values inside it too.
Shape like(const Shape& example);
// Undoes an enclosing `like` or `each_like`.
Shape exactly(const Shape& example);
Shape integer(std::int64_t example = 1);
Shape decimal(double example = 1.5);
Shape number(double example = 1.5);
Shape boolean(bool example = true);
Shape null();
// The whole text must match.
Shape regex(const std::string& pattern, const std::string& example);
Shape uuid(const std::string& example = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c");
Shape one_of(const std::vector<std::string>& choices);
Shape includes(const std::string& part, const std::string& example);
// The formats are those of Java's DateTimeFormatter.
Shape date(const std::string& format, const std::string& example);
Shape time_of_day(const std::string& format, const std::string& example);
Shape datetime(const std::string& format, const std::string& example);
// The bytes are of a media type, such as "image/png". In JSON they stand as base64.
Shape content_type(const std::string& type, const std::string& example);
// Either of two strings, numbers, booleans or nulls, with the first as the example.
Shape either(const Shape& first, const Shape& second);
// An array of items like this one.
Shape each_like(const Shape& item, const Size& size = {});
// An object with any keys, and values like this one.
Shape map_of(const std::string& example_key, const Shape& value);

// These need V4.
Shape not_empty(const Shape& example);
Shape semver(const std::string& example = "1.0.0");
// An object whose keys fit `key`.
Shape keyed_by(const Shape& key, const Shape& value);
// An array that has each of these somewhere.
Shape contains(const std::vector<Shape>& items);

}  // namespace mini_broker::pact
