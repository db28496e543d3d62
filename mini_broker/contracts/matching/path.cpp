#include "mini_broker/contracts/matching/path.hpp"

#include <algorithm>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"

namespace mini_broker::pact {
namespace {

constexpr std::size_t max_path_steps = 128;

PathStep take_name(std::string_view& rest) {
  const std::string_view name = rest.substr(0, rest.find_first_of(".["));
  if (name.empty() || name.find_first_of("]' ") != std::string_view::npos) {
    refuse("a name must follow the dot, or stand as ['a name'], at {}", json::quote(rest));
  }
  rest.remove_prefix(name.size());
  return {name == "*" ? PathStep::any : PathStep::exact, std::string(name)};
}

PathStep take_bracket(std::string_view& rest) {
  const std::string_view close = rest.starts_with("['") ? "']" : "]";
  const std::size_t end = rest.find(close, close.size());
  if (end == std::string_view::npos) refuse("{} lacks its {}", json::quote(rest), close);
  const std::string inside(rest.substr(close.size(), end - close.size()));
  rest.remove_prefix(end + close.size());
  if (close == "']" || ascii::is_digits(inside)) return {PathStep::exact, inside};
  if (inside != "*") refuse("[{}] is not an index, * or a 'name'", inside);
  return {PathStep::any_index, inside};
}

}  // namespace

std::vector<PathStep> parse_path(std::string_view path) {
  std::vector<PathStep> steps;
  if (path.starts_with('$')) {
    path.remove_prefix(1);
  } else if (!path.empty()) {
    steps.push_back(take_name(path));
  }
  while (!path.empty()) {
    if (steps.size() == max_path_steps) refuse("the path has over {} steps", max_path_steps);
    if (path.starts_with('[')) {
      steps.push_back(take_bracket(path));
    } else if (path.starts_with('.')) {
      path.remove_prefix(1);
      steps.push_back(take_name(path));
    } else {
      refuse("the path needs a . or [ before {}", json::quote(path));
    }
  }
  return steps;
}

std::string key_step(std::string_view key) {
  const bool plain =
      !key.empty() && !ascii::is_digit(key.front()) && std::ranges::all_of(key, ascii::is_word);
  return plain ? fmt::format(".{}", key) : fmt::format("['{}']", key);
}

bool fits_in_path(std::string_view key) {
  return !key.empty() && key.find('\'') == std::string_view::npos;
}

}  // namespace mini_broker::pact
