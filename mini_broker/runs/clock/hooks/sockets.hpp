// Which sockets lead to the outside world, and whether a reply is awaited on one.
#pragma once

#include <poll.h>

#include <span>

#include "mini_broker/runs/clock/hooks/member.hpp"

namespace mini_broker::virtual_time {

// The thread is about to wait for these. Returns whether that is a wait for the outside world.
bool note_waiting(Member& member, std::span<const pollfd> polled);
// To the cluster, or to another server on the clock.
bool leads_inside(Member& member, int descriptor);
// It is being closed.
void forget_descriptor(int descriptor);
void forget_sockets();

}  // namespace mini_broker::virtual_time
