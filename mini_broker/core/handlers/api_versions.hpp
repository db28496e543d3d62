#pragma once

#include <cstdint>
#include <vector>

#include "protocol/bytes.hpp"

namespace mini_broker {

// The reply to an ApiVersions request that is too new, in the layout of v0.
std::vector<protocol::Bytes> refuse_api_versions(std::int32_t correlation_id);

}  // namespace mini_broker
