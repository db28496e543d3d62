#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/base/json/path.hpp"

namespace mini_broker::json {

// A value in a document that must outlive it. Each accessor refuses any other type or range with an
// InputError that begins with the value's path, such as "rules[0].when.record".
class Input {
 public:
  explicit Input(const Json& value, Path path = {});
  explicit Input(Json&& value, Path path = {}) = delete;

  [[nodiscard]] const Json& value() const { return *value_; }
  [[nodiscard]] const Path& path() const { return path_; }
  [[noreturn]] void refuse(std::string_view problem) const;
  [[noreturn]] void refuse_all_but(std::string_view expected) const;

  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::int64_t number(
      std::int64_t min = std::numeric_limits<std::int64_t>::min(),
      std::int64_t max = std::numeric_limits<std::int64_t>::max()) const;
  [[nodiscard]] int small_number(int min) const;
  [[nodiscard]] const std::string& text() const;
  // Undoes encode_name.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const std::string& choice(const std::vector<std::string_view>& choices) const;

  // Refuses an object that has any other field.
  void allow_only(const std::vector<std::string_view>& fields) const;
  // A field that is null counts as missing.
  [[nodiscard]] std::optional<Input> find(std::string_view field) const;
  [[nodiscard]] Input at(std::string_view field) const;
  // The entries of an object whose keys are names.
  [[nodiscard]] std::vector<std::pair<std::string, Input>> entries() const;

  // What `read` makes of each item of a list.
  template <class Read>
  [[nodiscard]] auto list(const Read& read) const {
    std::vector<std::invoke_result_t<Read, const Input&>> items;
    const std::size_t count = list_size();
    items.reserve(count);
    for (std::size_t index = 0; index < count; ++index) items.push_back(read(item(index)));
    return items;
  }

 private:
  void require_object() const;
  [[nodiscard]] std::size_t list_size() const;
  [[nodiscard]] Input item(std::size_t index) const;
  [[nodiscard]] Input child(const Json& value, std::string_view key) const;
  [[nodiscard]] std::string decoded(const std::string& name) const;

  const Json* value_;
  Path path_;
};

}  // namespace mini_broker::json
