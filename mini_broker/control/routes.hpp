#pragma once

#include "mini_broker/control/call.hpp"

namespace mini_broker::control {

// Hands the request to its route. Every outcome, an error too, is one call of `reply`.
void dispatch(Service& service, const Request& request, const Reply& reply);

}  // namespace mini_broker::control
