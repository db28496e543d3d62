#pragma once

#include <string>
#include <vector>

#include "tests/bench/core/sides.hpp"

// Peers that are programs. ./dev bench starts them, and lists them in BENCH_PEERS as
// "NAME ADDRESS PID", a line each.
namespace bench {

struct OutsidePeer {
  std::string name;
  std::string bootstrap;
  int pid = 0;
};

std::vector<OutsidePeer>& outside_peers();

// A new topic on such a peer, which is ready to use and is deleted afterwards.
class OutsideTopic final : public Side {
 public:
  OutsideTopic(const OutsidePeer& peer, int partitions);
  ~OutsideTopic() override;

  [[nodiscard]] double cpu_ms() const override;

 private:
  int pid_;
};

}  // namespace bench
