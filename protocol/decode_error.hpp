#pragma once

#include <stdexcept>

namespace mini_broker::protocol {

// Bytes from a peer are malformed or past a limit. The message names the field and the cause.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mini_broker::protocol
