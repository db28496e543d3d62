// A whole small test: start, produce 100 records, consume them in a group, commit, close and stop.
#include "tests/bench/core/sides.hpp"
#include "tests/bench/core/timing.hpp"
#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace bench {
namespace {

template <class Side>
double round_trip(bool seeded) {
  const Stopwatch whole;
  double seeding = 0;
  {
    const Side side(1);
    if (seeded) {
      const Stopwatch watch;
      seed_offsets(side.bootstrap(), "g", 1);
      seeding = watch.ms();
    }
    support::Producer producer(tuned(side.bootstrap(), "producer"));
    producer.produce("t", mini_broker::numbered(100));
    producer.flush();
    support::Consumer consumer(support::with(
        tuned(side.bootstrap(), "consumer"),
        {{"group.id", "g"}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}));
    consumer.subscribe({"t"});
    support::must(consumer.commit(consumer.take(100).back()), "commit");
  }
  return whole.ms() - seeding;
}

}  // namespace

void whole_test() {
  for (const bool seeded : {true, false}) {
    compare(seeded ? "Whole test, with an offset seeded outside the time" : "Whole test, unseeded",
            seeded ? 60 : 15,
            {{"mini-broker", [=] { return round_trip<Ours>(seeded); }},
             {"mock", [=] { return round_trip<Mock>(seeded); }}});
  }
}

}  // namespace bench
