#include "mini_broker/contracts/matching/value.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "mini_broker/history/text.hpp"
#include "mini_broker/json/bytes.hpp"
#include "mini_broker/json/document.hpp"

namespace mini_broker::pact {
namespace {

double number_of(const Value& value) { return json::Json::parse(value.text).get<double>(); }

void append_string(std::string& out, std::string_view text) {
  out += json::is_utf8(text) ? json::compact(text) : '"' + printable(text) + '"';
}

// Stops soon after `out` has `most` bytes.
void append_json(std::string& out, const Value& value, std::size_t most) {
  if (value.kind == Kind::string) {
    append_string(out, value.text.substr(0, most));
  } else if (!value.is_container()) {
    out += value.kind == Kind::decimal ? json::compact(number_of(value)) : value.text;
  } else {
    const bool is_object = value.kind == Kind::object;
    out += is_object ? '{' : '[';
    for (const Value& item : value.items()) {
      if (out.size() > most) break;
      if (&item != value.first) out += ',';
      if (is_object) {
        append_string(out, item.key.substr(0, most));
        out += ':';
      }
      append_json(out, item, most);
    }
    out += is_object ? '}' : ']';
  }
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(items(), name, {}, &Value::key);
  return found != items().end() && found->key == name ? &*found : nullptr;
}

bool equal(const Value& left, const Value& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == Kind::decimal)
    return left.text == right.text || number_of(left) == number_of(right);
  return left.text == right.text &&
         std::ranges::equal(left.items(), right.items(), [](const Value& one, const Value& other) {
           return one.key == other.key && equal(one, other);
         });
}

std::string json_text(const Value& value) {
  std::string text;
  append_json(text, value, std::string::npos);
  return text;
}

std::string shown(const Value& value) {
  constexpr std::size_t most = 200;
  std::string text;
  append_json(text, value, most);
  return printable(shortened(text, most));
}

}  // namespace mini_broker::pact
