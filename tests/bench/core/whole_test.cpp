// A whole small test: produce 100 records, consume them in a group, commit and close.
#include "tests/bench/core/sides.hpp"
#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace bench {
namespace {

double round_trip(const Side& side) {
  const Stopwatch watch;
  {
    support::Producer producer(tuned(side, "producer"));
    producer.produce(side.topic, mini_broker::numbered(100));
    producer.flush();
    support::Consumer consumer(
        support::with(tuned(side, "consumer"), {{"group.id", side.topic},
                                                {"auto.offset.reset", "earliest"},
                                                {"enable.auto.commit", "false"}}));
    consumer.subscribe({side.topic});
    support::must(consumer.commit(consumer.take(100).back()), "commit");
  }
  return watch.ms();
}

}  // namespace

void whole_test() {
  compare("Whole test on one node, with a committed offset", 60,
          everyone({.nodes = 1}, [](Side& side) {
            seed_offsets(side, 1);
            return round_trip(side);
          }));
  compare("Whole test on one node, without one", 15, everyone({.nodes = 1}, round_trip));
}

}  // namespace bench
