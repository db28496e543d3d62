#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/matching/value.hpp"
#include "mini_broker/history/text.hpp"
#include "mini_broker/json/bytes.hpp"
#include "mini_broker/json/document.hpp"

namespace mini_broker::pact {
namespace {

template <class Integer>
bool fits_integer(std::string_view digits) {
  Integer number{};
  return std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc{};
}

// Finds the values in a JSON text, and leaves them there as views. The JSON library copies each
// character twice, which took half of a check, so it is asked only about escapes and exponents.
// Each `read` returns false for bad JSON.
class ValueScanner {
 public:
  ValueScanner(std::string_view text, std::pmr::memory_resource& memory)
      : memory_(memory), rest_(keep(text)), stack_(&memory) {
    stack_.reserve(24);
  }

  bool read_all(Value& root) {
    if (!read(root, 0)) return false;
    skip_space();
    return rest_.empty();
  }

  [[nodiscard]] bool too_deep() const { return too_deep_; }

 private:
  bool read(Value& value, std::size_t depth) {
    if (take_mark('"')) {
      value.kind = Kind::string;
      return read_string(value.text);
    }
    if (take('{')) return read_container(value, Kind::object, depth);
    if (take('[')) return read_container(value, Kind::array, depth);
    for (const std::string_view word : {"true", "false", "null"}) {
      if (!rest_.starts_with(word)) continue;
      value.kind = word == "null" ? Kind::null : Kind::boolean;
      value.text = take_first(word.size());
      return true;
    }
    return read_number(value);
  }

  // Items wait on a stack until their container ends, then move together.
  bool read_container(Value& container, Kind kind, std::size_t depth) {
    too_deep_ = depth == max_payload_depth;
    if (too_deep_) return false;
    const bool is_object = kind == Kind::object;
    const std::size_t start = stack_.size();
    while (!take_mark(is_object ? '}' : ']')) {
      Value item{.position = static_cast<std::uint32_t>(stack_.size() - start)};
      if (item.position > 0 && !take(',')) return false;
      if (is_object && !(take_mark('"') && read_string(item.key) && take_mark(':'))) return false;
      if (!read(item, depth + 1)) return false;
      stack_.push_back(item);
    }
    if (is_object) sort_members(start);
    const auto items = std::span<const Value>(stack_).subspan(start);
    container.kind = kind;
    container.text = {};
    container.first = copy(items);
    container.size = items.size();
    stack_.resize(start);
    return true;
  }

  void sort_members(std::size_t start) {
    const auto members = stack_.begin() + static_cast<std::ptrdiff_t>(start);
    std::sort(members, stack_.end(), [](const Value& left, const Value& right) {
      const int order = left.key.compare(right.key);
      return order != 0 ? order < 0 : left.position > right.position;
    });
    const auto same_key = [](const Value& left, const Value& right) {
      return left.key == right.key;
    };
    stack_.erase(std::unique(members, stack_.end(), same_key), stack_.end());
  }

  // The opening quote has been taken.
  bool read_string(std::string_view& contents) {
    bool has_escapes = false;
    bool is_ascii = true;
    std::size_t size = 0;
    for (; size < rest_.size() && rest_[size] != '"'; ++size) {
      const auto byte = static_cast<unsigned char>(rest_[size]);
      if (byte < ' ') return false;
      is_ascii = is_ascii && byte < 0x80;
      if (byte != '\\') continue;
      has_escapes = true;
      ++size;
    }
    if (size >= rest_.size()) return false;
    contents = take_first(size + 1).substr(0, size);
    if (!has_escapes) return is_ascii || json::is_utf8(contents);
    const std::string_view quoted(contents.data() - 1, size + 2);
    const auto parsed = json::Json::parse(quoted, nullptr, /*allow_exceptions=*/false);
    if (parsed.is_string()) contents = keep(parsed.get_ref<const std::string&>());
    return parsed.is_string();
  }

  bool read_number(Value& value) {
    const std::string_view from = rest_;
    const bool negative = take('-');
    if (!take('0') && !take_digits()) return false;
    const bool has_fraction = take('.');
    if (has_fraction && !take_digits()) return false;
    const bool has_exponent = take('e') || take('E');
    if (has_exponent && !take('+')) take('-');
    if (has_exponent && !take_digits()) return false;
    value.text = from.substr(0, from.size() - rest_.size());
    if (value.text == "-0") value.text = "0";
    const bool is_integer = !has_fraction && !has_exponent &&
                            (negative ? fits_integer<std::int64_t>(value.text)
                                      : fits_integer<std::uint64_t>(value.text));
    value.kind = is_integer ? Kind::integer : Kind::decimal;
    constexpr std::size_t digits_of_any_double = 300;
    const bool may_overflow = has_exponent || value.text.size() > digits_of_any_double;
    return !may_overflow || json::Json::accept(value.text);
  }

  std::string_view take_first(std::size_t size) {
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  bool take(char letter) {
    const bool found = rest_.starts_with(letter);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool take_mark(char mark) {
    skip_space();
    return take(mark);
  }

  bool take_digits() {
    return !take_first(std::ranges::find_if_not(rest_, ascii::is_digit) - rest_.begin()).empty();
  }

  void skip_space() {
    while (take(' ') || take('\n') || take('\r') || take('\t')) {
    }
  }

  template <class Item>
  const Item* copy(std::span<const Item> items) {
    if (items.empty()) return nullptr;
    Item* kept = std::pmr::polymorphic_allocator<Item>(&memory_).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), kept);
    return kept;
  }

  std::string_view keep(std::string_view text) { return {copy<char>(text), text.size()}; }

  std::pmr::memory_resource& memory_;
  std::string_view rest_;
  std::pmr::vector<Value> stack_;
  bool too_deep_ = false;
};

// The library's words, which name the line and column.
std::string syntax_error_in(std::string_view text) {
  try {
    [[maybe_unused]] const auto parsed = json::Json::parse(text);
  } catch (const json::Json::exception& error) {
    const std::string_view message = error.what();
    return printable(message.substr(message.find("] ") + 2, 200));
  }
  return "it is not JSON";
}

}  // namespace

Document::Document(std::string_view text) {
  if (text.size() > max_payload_bytes) {
    error_ = fmt::format("it is larger than {} MiB", max_payload_bytes >> 20);
    return;
  }
  ValueScanner scanner(text, memory_);
  if (scanner.read_all(root_)) return;
  root_ = {};
  if (text.find('\0') != std::string_view::npos) {
    error_ = "it holds a NUL byte, as UTF-16 and a schema registry's framing do";
  } else if (text.starts_with("\xEF\xBB\xBF")) {
    error_ = "it begins with a byte order mark";
  } else if (scanner.too_deep()) {
    error_ = fmt::format("it is nested more than {} deep", max_payload_depth);
  } else {
    error_ = syntax_error_in(text);
  }
}

}  // namespace mini_broker::pact
