#include "mini_broker/registry/formats/json_limits.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/registry/formats/json_keywords.hpp"

namespace mini_broker::registry {
namespace {

using json::Json;

unsigned kind_of(const Json& value) {
  if (!value.is_number()) return kinds::named(value.type_name());
  const auto number = value.get<double>();
  return std::trunc(number) == number ? kinds::integer : kinds::fraction;
}

unsigned declared_kinds(const Json& schema) {
  const Json* const type = keyword_in(schema, "type");
  if (type == nullptr) return schema == false ? 0 : kinds::all;
  unsigned bits = 0;
  // A lone string iterates as a list of one.
  for (const Json& name : *type) bits |= kinds::named(name.get_ref<const std::string&>());
  return bits;
}

std::string shown(const Json& value) { return printable(json::compact(value).substr(0, 80)); }

class LimitCheck {
 public:
  LimitCheck(const Json& reader, const Json& writer, unsigned written)
      : reader_(&reader), writer_(&writer), written_(written) {}

  std::vector<std::string> run() {
    if (const unsigned unread = written_ & ~declared_kinds(*reader_)) {
      return {fmt::format("the type {} may be written, but is not read", kinds::name_of(unread))};
    }
    values();
    if (writes(kinds::number)) {
      bound("minimum", "exclusiveMinimum", /*is_lower=*/true);
      bound("maximum", "exclusiveMaximum", /*is_lower=*/false);
      multiple();
    }
    if (writes(kinds::string | kinds::number)) unchanged("format");
    if (writes(kinds::string)) {
      counts("Length");
      unchanged("pattern");
    }
    if (writes(kinds::array)) {
      counts("Items");
      if (reader_->value("uniqueItems", false)) unchanged("uniqueItems");
    }
    if (writes(kinds::object)) counts("Properties");
    return std::move(reasons_);
  }

 private:
  [[nodiscard]] bool writes(unsigned bits) const { return (written_ & bits) != 0; }

  void tighter(const std::string& name) {
    const Json* const written = keyword_in(*writer_, name);
    reasons_.push_back(fmt::format("the reader's {} is {}, and the writer{}", name,
                                   shown(reader_->at(name)),
                                   written == nullptr ? " has none" : "'s is " + shown(*written)));
  }

  void values() {
    auto read = listed_values(*reader_);
    if (!read) return;
    const auto listed = listed_values(*writer_);
    if (!listed) return tighter(reader_->contains("const") ? "const" : "enum");
    const auto by_value = [](const Json* left, const Json* right) { return *left < *right; };
    std::sort(read->begin(), read->end(), by_value);
    for (const Json* value : *listed) {
      if (writes(kind_of(*value)) &&
          !std::binary_search(read->begin(), read->end(), value, by_value)) {
        reasons_.push_back(fmt::format("{} may be written, but is not read", shown(*value)));
      }
    }
  }

  void unchanged(const std::string& name) {
    const Json* const read = keyword_in(*reader_, name);
    const Json* const written = keyword_in(*writer_, name);
    if (read != nullptr && (written == nullptr || *read != *written)) tighter(name);
  }

  void counts(const std::string& noun) {
    const Json* const least = keyword_in(*writer_, "min" + noun);
    const Json* const most = keyword_in(*writer_, "max" + noun);
    if (const Json* read = keyword_in(*reader_, "min" + noun)) {
      if (*read > (least == nullptr ? Json(0) : *least)) tighter("min" + noun);
    }
    if (const Json* read = keyword_in(*reader_, "max" + noun)) {
      if (most == nullptr || *read < *most) tighter("max" + noun);
    }
  }

  void bound(const std::string& inclusive, const std::string& exclusive, bool is_lower) {
    // Draft 4 makes a bound exclusive with a flag beside it.
    const auto is_open = [&](const Json& schema, const std::string& name) {
      const Json* const flag = keyword_in(schema, exclusive);
      return name == exclusive || (flag != nullptr && *flag == true);
    };
    for (const std::string& name : {inclusive, exclusive}) {
      const Json* const read = keyword_in(*reader_, name);
      if (read == nullptr || !read->is_number()) continue;
      const auto is_within = [&](const std::string& other) {
        const Json* const written = keyword_in(*writer_, other);
        if (written == nullptr || !written->is_number()) return false;
        if (*written == *read) return is_open(*writer_, other) || !is_open(*reader_, name);
        return (*written > *read) == is_lower;
      };
      if (!is_within(inclusive) && !is_within(exclusive)) tighter(name);
    }
  }

  void multiple() {
    const Json* const read = keyword_in(*reader_, "multipleOf");
    const Json* const written = keyword_in(*writer_, "multipleOf");
    if (read != nullptr && written != nullptr && read->is_number_unsigned() && *read != 0 &&
        written->is_number_unsigned() &&
        written->get<std::uint64_t>() % read->get<std::uint64_t>() == 0) {
      return;
    }
    unchanged("multipleOf");
  }

  const Json* reader_;
  const Json* writer_;
  unsigned written_;
  std::vector<std::string> reasons_;
};

}  // namespace

const Json* keyword_in(const Json& schema, const std::string& name) {
  const auto found = schema.find(name);
  return found == schema.end() ? nullptr : &*found;
}

std::optional<std::vector<const Json*>> listed_values(const Json& schema) {
  const Json* const only = keyword_in(schema, "const");
  const Json* const list = keyword_in(schema, "enum");
  if (list == nullptr) return only == nullptr ? std::nullopt : std::optional(std::vector{only});
  std::vector<const Json*> values;
  for (const Json& value : *list) {
    if (only == nullptr || value == *only) values.push_back(&value);
  }
  return values;
}

unsigned kinds_in(const Json& schema) {
  const auto values = listed_values(schema);
  if (!values) return declared_kinds(schema);
  unsigned bits = 0;
  for (const Json* value : *values) bits |= kind_of(*value);
  return bits & declared_kinds(schema);
}

std::vector<std::string> tighter_limits(const Json& reader, const Json& writer, unsigned written) {
  return LimitCheck(reader, writer, written).run();
}

}  // namespace mini_broker::registry
