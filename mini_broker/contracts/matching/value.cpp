#include "mini_broker/contracts/matching/value.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/document.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker::pact {
namespace {

// Takes the parser's events. Values wait on a stack until their container ends, then move together.
class ValueBuilder {
 public:
  explicit ValueBuilder(std::pmr::memory_resource& memory) : memory_(memory), stack_(&memory) {
    stack_.reserve(24);
  }

  [[nodiscard]] const Value& root() const { return stack_.front(); }
  [[nodiscard]] const std::string& error() const { return error_; }

  bool null() { return add({}); }
  bool boolean(bool flag) { return add({.kind = Kind::boolean, .text = flag ? "true" : "false"}); }
  bool number_integer(std::int64_t number) { return add_integer(fmt::format_int(number)); }
  bool number_unsigned(std::uint64_t number) { return add_integer(fmt::format_int(number)); }
  bool number_float(double number, std::string text) {
    // The parser takes an integer past 64 bits for a float, and writes the locale's decimal point.
    const std::size_t point = text.find_first_not_of("-0123456789");
    if (point == std::string::npos) return add({.kind = Kind::integer, .text = keep(text)});
    if (text[point] != 'e' && text[point] != 'E') text[point] = '.';
    return add({.kind = Kind::decimal, .text = keep(text), .decimal = number});
  }
  bool string(const std::string& text) { return add(string_value(keep(text))); }
  static bool binary(const json::Json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& name) {
    key_ = keep(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_array() { return close(); }

  bool end_object() {
    const auto members = stack_.begin() + start_;
    std::sort(members, stack_.end(), [](const Value& left, const Value& right) {
      const int order = left.key.compare(right.key);
      return order != 0 ? order < 0 : left.position > right.position;
    });
    const auto same_key = [](const Value& left, const Value& right) {
      return left.key == right.key;
    };
    stack_.erase(std::unique(members, stack_.end(), same_key), stack_.end());
    return close();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::Json::exception& error) {
    const std::string_view message = error.what();
    error_ = printable(message.substr(message.find("] ") + 2, 200));
    return false;
  }

 private:
  template <class Item>
  const Item* copy(std::span<const Item> items) {
    if (items.empty()) return nullptr;
    Item* kept = std::pmr::polymorphic_allocator<Item>(&memory_).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), kept);
    return kept;
  }

  std::string_view keep(std::string_view text) { return {copy<char>(text), text.size()}; }

  bool add_integer(const fmt::format_int& digits) {
    return add({.kind = Kind::integer, .text = keep({digits.data(), digits.size()})});
  }

  bool add(Value value) {
    value.key = std::exchange(key_, {});
    value.position = static_cast<std::uint32_t>(stack_.size() - start_);
    stack_.push_back(value);
    return true;
  }

  bool open(Kind kind) {
    if (++depth_ > max_payload_depth) {
      error_ = fmt::format("it is nested more than {} deep", max_payload_depth);
      return false;
    }
    // Until it closes, a container's size holds where its own siblings start.
    add({.kind = kind, .text = {}, .size = start_});
    start_ = stack_.size();
    return true;
  }

  bool close() {
    --depth_;
    const auto items = std::span<const Value>(stack_).subspan(start_);
    Value& container = stack_[start_ - 1];
    container.first = copy(items);
    const std::size_t outer_start = std::exchange(container.size, items.size());
    stack_.resize(std::exchange(start_, outer_start));
    return true;
  }

  std::pmr::memory_resource& memory_;
  std::pmr::vector<Value> stack_;
  std::size_t start_ = 0;
  std::size_t depth_ = 0;
  std::string_view key_;
  std::string error_;
};

void append_string(std::string& out, std::string_view text) {
  out += json::is_utf8(text) ? json::compact(text) : '"' + printable(text) + '"';
}

// Stops soon after `out` has `most` bytes.
void append_json(std::string& out, const Value& value, std::size_t most) {
  if (value.kind == Kind::string) {
    append_string(out, value.text.substr(0, most));
  } else if (!value.is_container()) {
    out += value.text;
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
  if (left.kind == Kind::decimal) return left.decimal == right.decimal;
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

Document::Document(std::string_view text) {
  if (text.size() > max_payload_bytes) {
    error_ = fmt::format("it is larger than {} MiB", max_payload_bytes >> 20);
  } else if (text.find('\0') != std::string_view::npos) {
    // Our parser would stop at a NUL and skip a byte order mark, but a consumer's rejects both.
    error_ = "it holds a NUL byte, as UTF-16 and a schema registry's framing do";
  } else if (text.starts_with("\xEF\xBB\xBF")) {
    error_ = "it begins with a byte order mark";
  } else if (ValueBuilder builder(memory_); json::Json::sax_parse(text, &builder)) {
    root_ = builder.root();
  } else {
    error_ = builder.error();
  }
}

}  // namespace mini_broker::pact
