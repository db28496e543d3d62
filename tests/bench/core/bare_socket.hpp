#pragma once

#include <thread>

#include "mini_broker/base/descriptor.hpp"
#include "tests/bench/core/sides.hpp"

namespace bench {

// The floor for any broker: a thread that reads each request, keeps its memory, and writes a reply
// that it has learnt from a real cluster. It serves one connection.
class BareSocket : public Side {
 public:
  explicit BareSocket(Shape shape);

 private:
  void serve() const;

  Ours teacher_;
  mini_broker::Descriptor listener_;
  std::jthread thread_;
};

}  // namespace bench
