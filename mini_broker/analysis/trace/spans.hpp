#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <mini_broker/trace.hpp>

namespace mini_broker {

using SpanValue = std::variant<std::string, std::int64_t, double, bool>;

struct Span {
  // OTLP's numbers.
  enum class Kind { internal = 1, consumer = 5 };

  std::string name;
  // Since the cluster started.
  std::chrono::microseconds start{};
  std::chrono::microseconds end{};
  // An index into the same list.
  std::size_t parent = 0;
  Kind kind = Kind::internal;
  std::map<std::string, SpanValue> attributes;
  std::string failure;
};

// The first is the root, and covers the whole history.
std::vector<Span> spans_of(const History& history, const TracedTest& test);

}  // namespace mini_broker
