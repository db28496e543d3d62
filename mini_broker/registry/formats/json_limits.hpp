#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mini_broker/base/json/document.hpp"

// What one JSON Schema's own keywords say, with no look at the schemas inside it.
namespace mini_broker::registry {

// The keyword's value, or null.
const json::Json* keyword_in(const json::Json& schema, const std::string& name);

// The only values that it allows, if it lists them.
std::optional<std::vector<const json::Json*>> listed_values(const json::Json& schema);

// The kinds of value that it may allow.
unsigned kinds_in(const json::Json& schema);

// Each way in which the reader's types, listed values, bounds or patterns shut out a value of the
// `written` kinds that the writer's allow.
std::vector<std::string> tighter_limits(const json::Json& reader, const json::Json& writer,
                                        unsigned written);

}  // namespace mini_broker::registry
