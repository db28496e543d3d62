#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

namespace mini_broker {

constexpr std::size_t max_properties_bytes = std::size_t{1} << 20;

// The entries of a Java properties file in UTF-8, the last of each name. Throws UsageError, which
// names the line.
Settings parse_properties(std::string_view text);

// The broker setting that Kafka's container images make of this environment variable, if any.
std::optional<std::string> setting_of_variable(std::string_view variable);

}  // namespace mini_broker
