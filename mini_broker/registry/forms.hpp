#pragma once

#include <string>
#include <string_view>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/state.hpp"

// The JSON forms of the REST API, and of changes. Readers throw UsageError.
namespace mini_broker::registry {

std::string_view name_of(Compatibility level);
std::string_view name_of(Mode mode);
Mode read_mode(const json::Input& input);

// The level is "compatibility" in a request, and "compatibilityLevel" in the answer to a GET.
json::Json write_config(const Config& config, const char* level_field = "compatibility");
Config read_config(const json::Input& input);

json::Json write_schema(const Schema& schema);
Schema read_schema(const json::Input& input);

std::string write_change(const Change& change);
// The state must be the one that the change was made to.
Change read_change(std::string_view text, const State& state);

}  // namespace mini_broker::registry
