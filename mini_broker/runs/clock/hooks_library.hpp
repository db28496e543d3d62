#pragma once

#include <span>

namespace mini_broker::virtual_time {

// hooks/ as a shared library, for LD_PRELOAD. The build writes the definition.
std::span<const unsigned char> hooks_library();

}  // namespace mini_broker::virtual_time
