#pragma once

#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include <mini_broker/pact/shape.hpp>

#include "mini_broker/base/json/document.hpp"

namespace mini_broker::pact {

struct Shape::Parts {
  json::Json example;
  // {matchers, combine} by the path from this value, which is "" for the value itself.
  std::map<std::string, json::Json> rules;
  bool needs_v4 = false;

  // As a category of `matchingRules`.
  [[nodiscard]] json::Json category() const;
};

}  // namespace mini_broker::pact
