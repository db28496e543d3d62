#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mini_broker/values.hpp>

#include "mini_broker/base/text.hpp"
#include "protocol/error_code.hpp"

namespace mini_broker {

using protocol::ErrorCode;

// Why an operation that both clients and tests can ask for is refused. False if it is not.
struct Refusal {
  ErrorCode code = ErrorCode::none;
  std::string reason;

  explicit operator bool() const { return code != ErrorCode::none; }
  // For a nullable error_message field.
  [[nodiscard]] std::optional<std::string> message() const {
    return reason.empty() ? std::nullopt : std::optional(reason);
  }
};

// The message quotes what was given, where a NUL would cut it short and a newline split it.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(printable(fmt::format(format, std::forward<Args>(args)...)));
}

inline void refuse_if(const Refusal& refusal) {
  if (refusal) refuse("{}", refusal.reason);
}

// For our own mistakes. It throws, because we live in the user's process.
template <class... Args>
void invariant(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) throw std::logic_error(fmt::format(format, std::forward<Args>(args)...));
}

// "a, b, c" for an error message, cut short if there are many.
template <class Range>
std::string list_of(const Range& items, std::size_t most = 200) {
  std::string text;
  std::size_t count = 0;
  for (const auto& item : items) {
    if (count == most) return text + ", ...";
    text += fmt::format("{}{}", count++ == 0 ? "" : ", ", item);
  }
  return count == 0 ? "none" : text;
}

template <class Map>
std::string keys_of(const Map& map) {
  std::vector<typename Map::key_type> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return list_of(keys, 40);
}

}  // namespace mini_broker

template <>
struct fmt::formatter<mini_broker::TopicPartition> : fmt::formatter<std::string> {
  template <class Context>
  auto format(const mini_broker::TopicPartition& partition, Context& context) const {
    return fmt::formatter<std::string>::format(to_string(partition), context);
  }
};
