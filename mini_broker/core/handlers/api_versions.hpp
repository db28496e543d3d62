#pragma once

#include <vector>

#include "mini_broker/core/release.hpp"
#include "protocol/bytes.hpp"
#include "protocol/codec.hpp"

namespace mini_broker {

struct Connection;

// The reply to an ApiVersions request that is too new, in the layout of v0.
std::vector<protocol::Bytes> refuse_api_versions(const Release& release, Connection& connection,
                                                 const protocol::RequestHeader& header,
                                                 const protocol::Bytes& frame);

}  // namespace mini_broker
