#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>

namespace mini_broker::fuzz {

// Reads an input as a series of decisions. Once it runs out, each is the first and plainest.
class Choices {
 public:
  explicit Choices(std::string_view input) : rest_(input) {}

  [[nodiscard]] bool any_left() const { return !rest_.empty(); }

  // `count` is from 1 to 256.
  int below(std::size_t count) { return static_cast<int>(plain<std::uint8_t>() % count); }
  bool one_in(int chances) { return below(static_cast<std::size_t>(chances)) == chances - 1; }

  template <class Range>
  decltype(auto) among(Range&& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }
  template <class T>
  T among(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  // Often at the edge of some integer type.
  std::int64_t hostile_number() {
    if (one_in(3)) return plain<std::int64_t>();
    const std::int64_t largest =
        among<std::int64_t>({0, INT8_MAX, INT16_MAX, INT32_MAX, INT64_MAX});
    const std::int64_t near = largest - below(2);
    return one_in(2) ? -near - 1 : near;
  }

  std::string bytes(std::size_t most = 255) {
    return std::string(take(static_cast<std::size_t>(below(most + 1))));
  }
  std::string_view rest() { return take(rest_.size()); }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Number>
  Number plain() {
    Number number = 0;
    const std::string_view taken = take(sizeof number);
    if (!taken.empty()) std::memcpy(&number, taken.data(), taken.size());
    return number;
  }

  std::string_view rest_;
};

}  // namespace mini_broker::fuzz
