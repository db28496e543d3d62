#pragma once

#include "mini_broker/runs/clock/hooks/member.hpp"

namespace mini_broker::virtual_time {

// Returns once a read of the timerfd would not block.
void wait_for_timer(Member& member, int descriptor);

}  // namespace mini_broker::virtual_time
