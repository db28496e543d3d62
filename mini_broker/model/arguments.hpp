#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <mini_broker/points.hpp>
#include <mini_broker/term.hpp>

namespace mini_broker {

// Reads the fields of a term that has passed its checks.
class Arguments {
 public:
  explicit Arguments(const Term& term) : term_(term) {}

  [[nodiscard]] const Term& term() const { return term_; }
  [[nodiscard]] bool has(std::string_view field) const { return term_.fields.contains(field); }

  template <class Type>
  [[nodiscard]] const Type* find(std::string_view field) const {
    const auto found = term_.fields.find(field);
    return found == term_.fields.end() ? nullptr : &std::get<Type>(found->second);
  }
  // For a required field.
  template <class Type>
  [[nodiscard]] const Type& get(const std::string& field) const {
    return std::get<Type>(term_.fields.at(field));
  }

  // Empty if it is missing.
  [[nodiscard]] std::string text(std::string_view field) const {
    const auto* value = find<std::string>(field);
    return value == nullptr ? "" : *value;
  }
  [[nodiscard]] bool flag(std::string_view field) const {
    const auto* value = find<bool>(field);
    return value != nullptr && *value;
  }
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view field) const {
    const auto* value = find<std::int64_t>(field);
    return value == nullptr ? std::nullopt : std::optional(*value);
  }
  // For a field whose range is that of an int.
  [[nodiscard]] std::optional<int> small(std::string_view field) const {
    const auto value = number(field);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
  }
  [[nodiscard]] std::optional<Stage> stage(std::string_view field) const;
  [[nodiscard]] TopicPartition partition() const {
    return {text("topic"), small("partition").value_or(-1)};
  }

 private:
  const Term& term_;
};

}  // namespace mini_broker
