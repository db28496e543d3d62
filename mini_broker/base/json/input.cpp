#include "mini_broker/base/json/input.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker::json {
namespace {

std::string describe_value(const Json& value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return "a list";
  if (value.is_string()) return "the string " + quote(value.get_ref<const std::string&>());
  return compact(value);
}

std::optional<std::int64_t> whole_number(const Json& value) {
  if (value.is_number_unsigned() && !std::in_range<std::int64_t>(value.get<std::uint64_t>())) {
    return {};
  }
  if (value.is_number_float()) {
    // Languages that compute in floating point write 1500.0. Past 2^53 that may have been rounded.
    const auto number = value.get<double>();
    if (std::abs(number) >= 0x1p53 || std::trunc(number) != number) return {};
  }
  if (!value.is_number()) return {};
  return value.get<std::int64_t>();
}

}  // namespace

Input::Input(const Json& value, Path path) : value_(&value), path_(std::move(path)) {}

void Input::refuse(std::string_view problem) const {
  throw InputError(path_.in_front_of(problem), path_);
}

void Input::refuse_all_but(std::string_view expected) const {
  refuse(fmt::format("expected {}, found {}", expected, describe_value(*value_)));
}

bool Input::flag() const {
  if (!value_->is_boolean()) refuse_all_but("true or false");
  return value_->get<bool>();
}

std::int64_t Input::number(std::int64_t min, std::int64_t max) const {
  const auto number = whole_number(*value_);
  if (number && *number >= min && *number <= max) return *number;
  if (!value_->is_number() || min == std::numeric_limits<std::int64_t>::min()) {
    refuse_all_but(value_->is_number() ? "a whole number of at most 64 bits" : "a whole number");
  }
  refuse_all_but(fmt::format("a whole number from {} to {}", min, max));
}

int Input::small_number(int min) const {
  return static_cast<int>(number(min, std::numeric_limits<int>::max()));
}

const std::string& Input::text() const {
  if (!value_->is_string()) refuse_all_but("a string");
  return value_->get_ref<const std::string&>();
}

std::string Input::name() const { return decoded(text()); }

const std::string& Input::choice(const std::vector<std::string_view>& choices) const {
  if (std::ranges::count(choices, text()) == 0) {
    refuse_all_but(fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  return text();
}

void Input::allow_only(const std::vector<std::string_view>& fields) const {
  require_object();
  for (const auto& entry : value_->items()) {
    if (std::ranges::count(fields, entry.key()) != 0) continue;
    const std::string problem =
        fmt::format("unknown field {}; {}{}", quote(entry.key()),
                    fields.empty() ? "it takes none" : "valid fields: ", fmt::join(fields, ", "));
    throw InputError(path_.in_front_of(problem), path_.then(entry.key()));
  }
}

std::optional<Input> Input::find(std::string_view field) const {
  require_object();
  const auto found = value_->find(field);
  if (found == value_->end() || found->is_null()) return {};
  return child(*found, field);
}

Input Input::at(std::string_view field) const {
  auto found = find(field);
  if (!found) refuse(fmt::format("missing field {}", quote(field)));
  return std::move(*found);
}

std::vector<std::pair<std::string, Input>> Input::entries() const {
  require_object();
  std::vector<std::pair<std::string, Input>> entries;
  for (const auto& entry : value_->items()) {
    entries.emplace_back(decoded(entry.key()), child(entry.value(), entry.key()));
  }
  return entries;
}

void Input::require_object() const {
  if (!value_->is_object()) refuse_all_but("an object");
}

std::size_t Input::list_size() const {
  if (!value_->is_array()) refuse_all_but("a list");
  return value_->size();
}

Input Input::item(std::size_t index) const { return Input((*value_)[index], path_.then(index)); }

Input Input::child(const Json& value, std::string_view key) const {
  return Input(value, path_.then(std::string(key)));
}

std::string Input::decoded(const std::string& name) const {
  auto bytes = decode_name(name);
  if (!bytes) refuse(fmt::format("{} begins with \"base64:\" but is not base64", quote(name)));
  return std::move(*bytes);
}

}  // namespace mini_broker::json
