// A consumer with production settings that writes its orders to a ledger in batches: every 50
// records, and every 200 ms from a timer's thread. It commits after each, and stops at SIGTERM.
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>

#include "tests/support/consumer.hpp"

using namespace std::chrono_literals;

namespace {

volatile std::sig_atomic_t stopping = 0;

std::string variable(const char* name) { return std::getenv(name); }  // NOLINT(*-mt-unsafe)

}  // namespace

int main() {
  std::signal(SIGTERM, [](int) { stopping = 1; });
  support::Consumer consumer({{"bootstrap.servers", variable("KAFKA_BOOTSTRAP_SERVERS")},
                              {"group.id", "billing"},
                              {"auto.offset.reset", "earliest"},
                              {"enable.auto.commit", "false"}});
  std::mutex mutex;
  std::string lines;
  support::Positions done;
  int count = 0;
  const auto flush = [&] {
    if (count == 0) return;
    std::ofstream(variable("MINI_BROKER_RUN_DIR") + "/ledger", std::ios::app) << lines;
    consumer.commit(done);
    lines.clear();
    done.clear();
    count = 0;
  };
  const std::jthread timer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(200ms);
      const std::lock_guard lock(mutex);
      flush();
    }
  });
  consumer.subscribe({"orders"});
  while (stopping == 0) {
    const auto record = consumer.poll(100ms);
    if (!record) continue;
    std::this_thread::sleep_for(5ms);
    const std::lock_guard lock(mutex);
    lines += *record->value + '\n';
    done[record->partition] = {record->offset + 1};
    if (++count == 50) flush();
  }
}
