#pragma once

#include <cstddef>

#include "protocol/bytes.hpp"

namespace mini_broker {

// Memory for one connection's Produce requests, whose batches the log keeps where they arrived.
// Faulting in fresh pages is most of what storing costs, so a heavy producer gets huge ones.
class RecordArena {
 public:
  protocol::Bytes allocate(std::size_t size);

 private:
  std::size_t allocated_ = 0;
  // The rest of a block, which is freed with the last batch in it.
  protocol::Bytes free_;
};

}  // namespace mini_broker
