#pragma once

#include <cstddef>

namespace mini_broker::registry {

constexpr std::size_t max_schema_bytes = std::size_t{4} << 20;
// Of a schema's JSON, and of a decoded record.
constexpr std::size_t max_nesting = 128;
// Direct and indirect ones together.
constexpr std::size_t max_references = 1000;
// For one comparison of two schemas, or one check of a schema's defaults.
constexpr std::size_t max_steps = 2'000'000;
constexpr std::size_t max_comparison_depth = 256;

}  // namespace mini_broker::registry
