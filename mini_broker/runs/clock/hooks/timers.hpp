// A timerfd on a virtual clock is armed only once it is due, by a thread that polls or reads.
#pragma once

#include "mini_broker/runs/clock/hooks/member.hpp"

namespace mini_broker::virtual_time {

// Makes those that are due readable. Returns when the next one is.
Nanos fire_timers(Member& member);
bool is_timer(int descriptor);
void forget_timer(int descriptor);
void forget_timers();

}  // namespace mini_broker::virtual_time
