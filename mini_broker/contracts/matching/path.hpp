#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mini_broker::pact {

struct PathStep {
  enum Type { exact, any_index, any } type = exact;
  // A key, or an index in digits.
  std::string name;
};

// The steps after the `$`. Throws UsageError.
std::vector<PathStep> parse_path(std::string_view path);

// ".name", or "['a name']".
std::string key_step(std::string_view key);
// Paths have no escapes, so some keys cannot stand in one.
bool fits_in_path(std::string_view key);

}  // namespace mini_broker::pact
