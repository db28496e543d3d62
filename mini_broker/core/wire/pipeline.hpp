#pragma once

#include <memory>

#include "mini_broker/core/wire/call.hpp"

// The way of a request past the rules:
//   `request`, the API's point before, the handler, its point after, `reply`, the socket.
namespace mini_broker {

void begin_call(const std::shared_ptr<Call>& call);
void finish_call(const std::shared_ptr<Call>& call);

}  // namespace mini_broker
