#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/formats/avro.hpp"
#include "mini_broker/registry/formats/decoded_text.hpp"
#include "mini_broker/registry/formats/limits.hpp"
#include "mini_broker/registry/formats/uuid_text.hpp"
#include "protocol/varint.hpp"

namespace mini_broker::registry {
namespace {

// Converting a decimal takes quadratic time, so its size is limited, to about 300 digits.
constexpr std::size_t max_decimal_bytes = 128;

// From a big-endian number in two's complement.
std::string decimal_text(std::string_view bytes, std::size_t scale) {
  const bool negative = !bytes.empty() && static_cast<unsigned char>(bytes.front()) >= 0x80;
  std::string digits;  // Lowest first.
  const auto multiply_and_add = [&](unsigned factor, unsigned carry) {
    for (char& digit : digits) {
      carry += static_cast<unsigned>(digit - '0') * factor;
      digit = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    for (; carry != 0; carry /= 10) digits += static_cast<char>('0' + carry % 10);
  };
  for (const char byte : bytes) {
    multiply_and_add(256, static_cast<unsigned char>(negative ? ~byte : byte));
  }
  if (negative) multiply_and_add(1, 1);
  digits.resize(std::max(digits.size(), scale + 1), '0');
  if (scale > 0) digits.insert(scale, 1, '.');
  if (negative) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

class AvroDecoder {
 public:
  explicit AvroDecoder(std::string_view bytes)
      : rest_(bytes), limit_(decoded_text_limit(bytes.size())) {}

  std::string run(const AvroType& type) {
    // Confluent's serializers write a value that is only bytes without its length.
    type.kind == AvroKind::bytes ? binary(type, take(rest_.size())) : value(type);
    check_size();
    if (!rest_.empty()) refuse(fmt::format("{} bytes follow the value", rest_.size()));
    return std::move(text_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw UsageError(
        fmt::format("${}{}: {}", path_.empty() ? "" : ".", fmt::join(path_, "."), problem));
  }

  void check_size() const {
    if (text_.size() > limit_) refuse(fmt::format("the JSON is longer than {} bytes", limit_));
  }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) refuse("the bytes end too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Integer = std::int64_t>
  Integer integer() {
    const char* at = rest_.data();
    std::int64_t number = 0;
    if (!protocol::parse_varint(at, at + rest_.size(), number) || !std::in_range<Integer>(number)) {
      refuse("a number is cut short or out of range");
    }
    rest_.remove_prefix(at - rest_.data());
    return static_cast<Integer>(number);
  }

  std::string_view sized() { return take(integer<std::uint32_t>()); }

  template <class Items>
  const auto& pick(const Items& items) {
    const auto index = integer<std::uint32_t>();
    if (index >= items.size()) refuse(fmt::format("there is no branch or symbol {}", index));
    return items[index];
  }

  void value(const AvroType& type) {
    check_size();
    switch (type.kind) {
      case AvroKind::null:
        text_ += "null";
        break;
      case AvroKind::boolean:
        boolean();
        break;
      case AvroKind::int32:
        text_ += fmt::format_int(integer<std::int32_t>()).c_str();
        break;
      case AvroKind::int64:
        text_ += fmt::format_int(integer()).c_str();
        break;
      case AvroKind::float32:
        floating<float, std::uint32_t>();
        break;
      case AvroKind::float64:
        floating<double, std::uint64_t>();
        break;
      case AvroKind::bytes:
        binary(type, sized());
        break;
      case AvroKind::fixed:
        binary(type, take(type.size));
        break;
      case AvroKind::string:
        string(sized());
        break;
      case AvroKind::enumeration:
        quoted(pick(type.symbols));
        break;
      case AvroKind::choice:
        value(*pick(type.members));
        break;
      case AvroKind::record:
        record(type);
        break;
      case AvroKind::array:
      case AvroKind::map:
        blocks(type);
        break;
    }
  }

  void boolean() {
    const char byte = take(1).front();
    if (byte != 0 && byte != 1) refuse("a boolean is neither 0 nor 1");
    text_ += byte == 1 ? "true" : "false";
  }

  template <class Number, class Bits>
  void floating() {
    const std::string_view bytes = take(sizeof(Bits));
    Bits bits = 0;
    for (std::size_t index = sizeof(Bits); index-- > 0;) {
      bits = bits << 8 | static_cast<unsigned char>(bytes[index]);
    }
    text_ += floating_text(std::bit_cast<Number>(bits));
  }

  void binary(const AvroType& type, std::string_view bytes) {
    if (type.decimal_scale) {
      if (bytes.size() > max_decimal_bytes) {
        refuse(fmt::format("a decimal is longer than {} bytes", max_decimal_bytes));
      }
      text_ += decimal_text(bytes, *type.decimal_scale);
    } else if (type.is_uuid) {
      quoted(uuid_text(bytes));
    } else {
      quoted(bytes, /*is_binary=*/true);
    }
  }

  void string(std::string_view bytes) {
    if (!json::is_utf8(bytes)) refuse("a string is not UTF-8");
    quoted(bytes);
  }

  // As in Avro's JSON encoding, each byte of binary data is the character of that number.
  void quoted(std::string_view bytes, bool is_binary = false) {
    text_ += '"';
    for (const char c : bytes) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte < 0x20 || byte == 0x7f || (is_binary && byte >= 0x80)) {
        fmt::format_to(std::back_inserter(text_), "\\u{:04x}", byte);
        check_size();
        continue;
      }
      if (c == '"' || c == '\\') text_ += '\\';
      text_ += c;
    }
    text_ += '"';
  }

  void open(char bracket) {
    if (path_.size() == max_nesting) {
      path_.clear();
      refuse(fmt::format("the value is nested more than {} deep", max_nesting));
    }
    text_ += bracket;
    path_.emplace_back("*");
  }

  // Ends an array or object. Each item was written with a comma after it, so the last is removed.
  void close(char bracket) {
    if (text_.back() == ',') text_.pop_back();
    text_ += bracket;
    path_.pop_back();
  }

  void record(const AvroType& type) {
    open('{');
    for (const AvroField& field : type.fields) {
      path_.back() = field.name;
      text_.append(1, '"').append(field.name).append("\":");
      value(*field.type);
      text_ += ',';
    }
    close('}');
  }

  // A negative count is followed by the block's size in bytes.
  std::int64_t block_count() {
    const std::int64_t count = integer<std::int32_t>();
    if (count < 0) integer();
    return std::abs(count);
  }

  void blocks(const AvroType& type) {
    const bool is_map = type.kind == AvroKind::map;
    std::vector<std::string_view> keys;
    open(is_map ? '{' : '[');
    for (std::int64_t left = block_count(); left > 0; left = left == 1 ? block_count() : left - 1) {
      if (is_map) {
        string(keys.emplace_back(sized()));
        text_ += ':';
      }
      value(*type.members.front());
      text_ += ',';
    }
    close(is_map ? '}' : ']');
    std::ranges::sort(keys);
    const auto repeated = std::ranges::adjacent_find(keys);
    if (repeated != keys.end()) refuse("the key " + json::quote(*repeated) + " appears twice");
  }

  std::string_view rest_;
  std::size_t limit_;
  std::string text_;
  std::vector<std::string_view> path_;
};

}  // namespace

std::string avro_to_json(const AvroType& type, std::string_view bytes) {
  return AvroDecoder(bytes).run(type);
}

}  // namespace mini_broker::registry
