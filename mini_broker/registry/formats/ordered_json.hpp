#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mini_broker::registry {

// A JSON value with its keys in the order given and its numbers' own digits. It stands in for
// nlohmann::ordered_json, which takes quadratic time to read a large object.
struct OrderedJson {
  // The text must have passed json::check_syntax. Comments are dropped.
  static OrderedJson parse(std::string_view text);

  // Null if there is no such member.
  [[nodiscard]] const OrderedJson* find(std::string_view name) const;
  [[nodiscard]] std::string compact(bool sort_keys) const;
  // The members in the order in which `compact` writes them.
  [[nodiscard]] std::vector<const OrderedJson*> members(bool sort_keys) const;

  // Its name in the object that holds it.
  std::string key;
  // A scalar as JSON, or else "{" or "[".
  std::string text;
  std::vector<OrderedJson> items;
};

}  // namespace mini_broker::registry
