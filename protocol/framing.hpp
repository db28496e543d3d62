#pragma once

#include <cstdint>

#include "protocol/api_key.hpp"

namespace mini_broker::protocol {

template <class Request>
constexpr bool is_flexible(int16_t version) {
  return version >= Request::first_flexible_version;
}

// A client reads the ApiVersions reply before it knows which versions the broker has, so that
// header never changes.
constexpr bool response_header_may_have_tags(ApiKey key) { return key != ApiKey::api_versions; }

}  // namespace mini_broker::protocol
