#include "tests/bench/core/outside_peer.hpp"

#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <thread>

#include <fmt/format.h>

#include "tests/wire/raw_socket.hpp"

namespace bench {

namespace wire = mini_broker::protocol;

std::vector<OutsidePeer>& outside_peers() {
  static std::vector<OutsidePeer> peers = [] {
    const char* list = std::getenv("BENCH_PEERS");
    std::istringstream lines(list == nullptr ? "" : list);
    std::vector<OutsidePeer> listed;
    for (OutsidePeer peer; lines >> peer.name >> peer.bootstrap >> peer.pid;)
      listed.push_back(peer);
    return listed;
  }();
  return peers;
}

OutsideTopic::OutsideTopic(const OutsidePeer& peer, int partitions) : pid_(peer.pid) {
  static int made = 0;
  bootstrap = peer.bootstrap;
  topic = fmt::format("t{}-{}", getpid(), ++made);
  support::RawSocket socket(bootstrap);
  const wire::CreateTopicsRequest create{.topics = {{topic, partitions, 1}}};
  if (first_error(socket.call(create, 4)) != wire::ErrorCode::none)
    throw std::runtime_error(peer.name + " refused a topic");

  wire::ListOffsetsRequest ends{.replica_id = -1, .topics = {{topic}}};
  for (int partition = 0; partition < partitions; ++partition)
    ends.topics[0].partitions.push_back({.partition_index = partition, .timestamp = -1});
  while (first_error(socket.call(ends, 4)) != wire::ErrorCode::none)
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
}

OutsideTopic::~OutsideTopic() {
  support::RawSocket(bootstrap).call(
      wire::DeleteTopicsRequest{.topic_names = {topic}, .timeout_ms = 60'000}, 3);
  // Its tidying up must not fall into another contender's time.
  for (bool busy = true; busy;) {
    const double before = cpu_ms();
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    busy = cpu_ms() - before > 2;
  }
}

double OutsideTopic::cpu_ms() const {
  clockid_t clock{};
  clock_getcpuclockid(pid_, &clock);
  return clock_ms(clock);
}

}  // namespace bench
