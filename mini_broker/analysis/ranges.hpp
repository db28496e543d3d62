#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace mini_broker {

struct Range {
  std::int64_t first = 0;
  std::int64_t last = -1;
};

constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max() - 1;

// The last record that a commit covers, or -1. A client may commit any number.
inline std::int64_t last_covered_by(std::int64_t offset) { return offset > 0 ? offset - 1 : -1; }

// A set of offsets, kept as runs.
class Ranges {
 public:
  void add(Range range) {
    if (range.last < range.first) return;
    auto run = first_reaching(range.first - 1);
    if (run != runs_.end() && run->first <= range.first) {
      run->second = std::max(run->second, range.last);
    } else {
      run = runs_.emplace_hint(run, range.first, range.last);
    }
    for (auto next = std::next(run); next != runs_.end() && next->first - 1 <= run->second;
         next = runs_.erase(next)) {
      run->second = std::max(run->second, next->second);
    }
  }

  void remove(Range range) {
    for (const Range& part : within(range)) {
      const auto run = first_reaching(part.first);
      const Range whole{run->first, run->second};
      runs_.erase(run);
      add({whole.first, part.first - 1});
      add({part.last + 1, whole.last});
    }
  }

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] std::int64_t end() const { return empty() ? 0 : runs_.rbegin()->second + 1; }

  [[nodiscard]] bool has(std::int64_t offset) {
    const auto run = first_reaching(offset);
    return run != runs_.end() && run->first <= offset;
  }

  // The parts of the range that are in the set.
  [[nodiscard]] std::vector<Range> within(Range range) {
    std::vector<Range> parts;
    if (range.last < range.first) return parts;
    for (auto run = first_reaching(range.first); run != runs_.end() && run->first <= range.last;
         ++run) {
      parts.push_back({std::max(run->first, range.first), std::min(run->second, range.last)});
    }
    return parts;
  }

  // The parts of the range that are not.
  [[nodiscard]] std::vector<Range> gaps(Range range) {
    std::vector<Range> missing;
    for (const Range& part : within(range)) {
      if (part.first > range.first) missing.push_back({range.first, part.first - 1});
      range.first = part.last + 1;
    }
    if (range.first <= range.last) missing.push_back(range);
    return missing;
  }

 private:
  using Runs = std::map<std::int64_t, std::int64_t>;

  Runs::iterator first_reaching(std::int64_t offset) {
    const auto next = runs_.upper_bound(offset);
    return next != runs_.begin() && std::prev(next)->second >= offset ? std::prev(next) : next;
  }

  Runs runs_;
};

}  // namespace mini_broker
