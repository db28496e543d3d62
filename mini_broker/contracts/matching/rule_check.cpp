#include "mini_broker/contracts/matching/rule_check.hpp"

#include <array>

#include <fmt/format.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"

namespace mini_broker::pact {
namespace {

bool reads_as(const Rule& rule, std::string_view text, PatternRun& run) {
  if (rule.pattern) return rule.pattern->matches(text, run);
  if (rule.format) return rule.format->matches(text);
  return text.find(rule.argument) != std::string_view::npos;
}

std::string size_demand(const Rule& rule, const Value& example) {
  const char* items = example.kind == Kind::array ? "items" : "fields";
  if (rule.min == rule.max) return fmt::format("exactly {} {}", rule.min, items);
  if (rule.max == Rule{}.max) return fmt::format("at least {} {}", rule.min, items);
  return fmt::format("{} to {} {}", rule.min, rule.max, items);
}

}  // namespace

bool scalar_fits(const Rule& rule, const Value& example, const Value& actual, PatternRun& run) {
  const bool is_string = actual.kind == Kind::string;
  switch (rule.match) {
    case Match::equality:
    case Match::ignore_order:
    case Match::values:
      return equal(example, actual);
    case Match::type:
      return example.kind == actual.kind || (example.is_number() && actual.is_number());
    case Match::regex:
    case Match::include:
    case Match::date:
      // As in pact-jvm. The Rust library would match the text "null".
      if (rule.match == Match::regex && actual.kind == Kind::null) return false;
      return is_string ? reads_as(rule, actual.text, run) : reads_as(rule, json_text(actual), run);
    case Match::semver:
      return is_string && reads_as(rule, actual.text, run);
    case Match::integer:
      return actual.kind == Kind::integer;
    case Match::decimal:
      // As in pact-jvm, since Java writes a BigDecimal of zero without a point.
      return actual.kind == Kind::decimal || (actual.kind == Kind::integer && actual.text == "0");
    case Match::number:
      return actual.is_number();
    case Match::boolean:
      return actual.text == "true" || actual.text == "false";
    case Match::null:
      return actual.kind == Kind::null;
    case Match::not_empty:
      return is_string ? !actual.text.empty()
                       : actual.kind != Kind::null && (!actual.is_container() || actual.size > 0);
    case Match::content_type: {
      const std::string text = is_string ? std::string(actual.text) : json_text(actual);
      return sniff_media_type(json::from_base64(text).value_or(text)) == rule.argument;
    }
    default:
      return true;
  }
}

bool text_fits(const Rule& rule, const Value& example, const Value& actual, PatternRun& run) {
  const std::string_view text = actual.text;
  switch (rule.match) {
    case Match::integer:
      return ascii::is_digits(text.substr(text.starts_with('-') ? 1 : 0));
    case Match::decimal:
    case Match::number:
      return ascii::is_digits(text) || Document(text).root().is_number();
    case Match::content_type:
      return sniff_media_type(text) == rule.argument;
    default:
      return scalar_fits(rule, example, actual, run);
  }
}

bool container_fits(const Rule& rule, bool inherited, const Value& example, const Value& actual) {
  switch (rule.match) {
    case Match::equality:
      return equal(example, actual);
    case Match::type:
      return inherited || (actual.size >= rule.min && actual.size <= rule.max);
    case Match::ignore_order:
      if (actual.kind != Kind::array) return true;
      return rule.bounded ? actual.size >= rule.min && actual.size <= rule.max
                          : actual.size == example.size;
    case Match::not_empty:
      return actual.size > 0;
    case Match::null:
      return false;
    case Match::regex:
    case Match::values:
    case Match::each_key:
    case Match::each_value:
    case Match::array_contains:
      return true;
    // A rule for scalars passes through an array to its items.
    default:
      return actual.kind == Kind::array;
  }
}

std::string kind_like(const Value& example) {
  constexpr std::array kinds{"null",     "a boolean", "a number", "a number",
                             "a string", "an array",  "an object"};
  const char* kind = kinds.at(static_cast<std::size_t>(example.kind));
  return example.kind == Kind::null ? kind : fmt::format("{} like {}", kind, shown(example));
}

std::string demand_of(const Rule& rule, const Value& example) {
  const std::string argument = printable(rule.argument);
  switch (rule.match) {
    case Match::type:
      return example.is_container() ? size_demand(rule, example) : kind_like(example);
    case Match::ignore_order:
      if (!example.is_container()) return shown(example);
      return rule.bounded ? size_demand(rule, example) : fmt::format("{} items", example.size);
    case Match::regex:
      return fmt::format("a match for /{}/", argument);
    case Match::include:
      return fmt::format("text that includes \"{}\"", argument);
    case Match::integer:
      return "an integer";
    case Match::decimal:
      return "a decimal number";
    case Match::number:
      return "a number";
    case Match::boolean:
      return "a boolean";
    case Match::null:
      return "null";
    case Match::date:
      return "the format " + argument;
    case Match::content_type:
      return "content of type " + argument;
    case Match::not_empty:
      return "a value that is not empty";
    case Match::semver:
      return "a semantic version";
    default:
      return shown(example);
  }
}

}  // namespace mini_broker::pact
