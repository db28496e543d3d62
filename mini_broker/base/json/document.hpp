#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace mini_broker::json {

using Json = nlohmann::json;

constexpr std::size_t max_document_bytes = std::size_t{64} << 20;
constexpr std::size_t max_document_depth = 32;

// Throws UsageError for bad syntax, a repeated key, or a document past the limits.
Json parse(std::string_view text);

std::string compact(const Json& value);
// Indented, for a file that people read.
std::string indented(const Json& value);

}  // namespace mini_broker::json
