#pragma once

#include <cstdint>
#include <string_view>

namespace mini_broker {

// The libraries whose ways the broker allows for. A wrapper counts as the library that it wraps.
enum class ClientLibrary : std::uint8_t { other, librdkafka, java };

// By the name and version that a client gives its software in ApiVersions, or by a project's name.
ClientLibrary library_named(std::string_view name, std::string_view version = {});

}  // namespace mini_broker
