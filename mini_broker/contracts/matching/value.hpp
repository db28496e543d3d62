#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

namespace mini_broker::pact {

constexpr std::size_t max_payload_bytes = std::size_t{16} << 20;
constexpr std::size_t max_payload_depth = 128;

enum class Kind : std::uint8_t { null, boolean, integer, decimal, string, array, object };

// A JSON value inside a Document. Rules see a number as it is spelled, which nlohmann::json
// forgets.
struct Value {
  Kind kind = Kind::null;
  // Its place among its siblings, as written.
  std::uint32_t position = 0;
  std::string_view key;
  // A string's contents, or any other scalar's JSON.
  std::string_view text = "null";
  double decimal = 0;
  const Value* first = nullptr;
  std::size_t size = 0;

  // An object's are sorted by key. Of a repeated key, the last one counts.
  [[nodiscard]] std::span<const Value> items() const { return {first, size}; }
  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] bool is_number() const { return kind == Kind::integer || kind == Kind::decimal; }
  [[nodiscard]] bool is_container() const { return kind >= Kind::array; }
};

inline Value string_value(std::string_view text) { return {.kind = Kind::string, .text = text}; }

bool equal(const Value& left, const Value& right);
std::string json_text(const Value& value);
// Its JSON, cut short and safe to show.
std::string shown(const Value& value);

// Parsed JSON. The values of a small one fit inside it.
class Document {
 public:
  explicit Document(std::string_view text);

  // Why the text could not be read, or "".
  [[nodiscard]] const std::string& error() const { return error_; }
  [[nodiscard]] const Value& root() const { return root_; }

 private:
  std::array<std::byte, 6144> inline_memory_;
  std::pmr::monotonic_buffer_resource memory_{inline_memory_.data(), inline_memory_.size()};
  Value root_;
  std::string error_;
};

}  // namespace mini_broker::pact
