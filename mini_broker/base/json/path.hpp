#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <mini_broker/values.hpp>

namespace mini_broker::json {

// A user's text, cut short and safe to show, without quotes and with them.
std::string shortened(std::string_view text);
std::string quote(std::string_view text);

// The way from the top of a document to one of its values. It is cheap to copy and to extend.
class Path {
 public:
  // A key, or an index in a list.
  using Step = std::variant<std::string, std::size_t>;

  Path() = default;
  // For a value that stands outside any document, such as a parameter of a query.
  explicit Path(std::string label);

  [[nodiscard]] Path then(Step step) const;
  // For a key that is not a plain word. It is shown as ["key"].
  [[nodiscard]] Path then_quoted(std::string key) const;

  // Empty if it starts from a label.
  [[nodiscard]] std::vector<Step> steps() const;
  // For example "rules[0].when: " and the problem.
  [[nodiscard]] std::string in_front_of(std::string_view problem) const;

 private:
  struct Link;
  std::shared_ptr<const Link> last_;
};

// A refusal that knows which value it is about.
class InputError : public UsageError {
 public:
  InputError(const std::string& message, Path path) : UsageError(message), path(std::move(path)) {}

  Path path;
};

// Runs `step`, and puts `place` in front of the message of a UsageError that it throws.
template <class Step>
decltype(auto) at_place(const std::string& place, Step&& step) {
  try {
    return std::forward<Step>(step)();
  } catch (const UsageError& error) {
    if (place.empty()) throw;
    throw UsageError(place + ": " + error.what());
  }
}

// The same for a place in a document. `member`, if given, is the part of it that is at fault.
template <class Step>
decltype(auto) at_place(const Path& place, Step&& step, const Path* member = nullptr) {
  try {
    return std::forward<Step>(step)();
  } catch (const UsageError& error) {
    throw InputError(place.in_front_of(error.what()), member != nullptr ? *member : place);
  }
}

}  // namespace mini_broker::json
