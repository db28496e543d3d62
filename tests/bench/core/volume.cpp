// Large inputs: a million records through each interface, and a million events through the checker.
#include <mini_broker/report.hpp>

#include "tests/bench/core/sides.hpp"
#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace bench {
namespace {

using mini_broker::EventKind;

constexpr int million = 1'000'000;

const std::vector<mini_broker::Message>& hundred_byte_records() {
  static const std::vector<mini_broker::Message> records(million, {.value = std::string(100, 'x')});
  return records;
}

double produce_million(const Side& side) {
  support::Producer producer(support::with(
      tuned(side, "producer"), {{"linger.ms", "5"}, {"queue.buffering.max.messages", "2000000"}}));
  const Stopwatch watch;
  producer.produce(side.topic, hundred_byte_records());
  producer.flush();
  return watch.ms();
}

double consume_million() {
  Ours side;
  side.cluster.topic("t").append(hundred_byte_records());
  support::Consumer consumer(
      support::with(tuned(side, "consumer"), {{"group.id", "g"},
                                              {"queued.min.messages", "2000000"},
                                              {"queued.max.messages.kbytes", "1000000"}}));
  const Stopwatch watch;
  consumer.assign({{{"t", 0}, {0}}});
  for (int count = 0; count < million;)
    count += consumer.poll(std::chrono::milliseconds{100}) ? 1 : 0;
  return watch.ms();
}

double append_and_read_million() {
  Ours side;
  auto records = hundred_byte_records();
  const Stopwatch watch;
  side.cluster.topic("t").append(std::move(records));
  if (side.cluster.records({"t", 0}).size() != million)
    throw std::runtime_error("records are missing");
  return watch.ms();
}

// A consumer that is sent, processes and commits one record at a time, over 100 partitions.
mini_broker::History million_events() {
  mini_broker::History history;
  for (int i = 0; i < million / 4; ++i) {
    for (const EventKind kind :
         {EventKind::appended, EventKind::delivered, EventKind::processed, EventKind::committed}) {
      history.events.push_back({.sequence = std::ssize(history.events) + 1,
                                .kind = kind,
                                .partition = i % 100,
                                .generation = 1,
                                .group = kind == EventKind::appended ? "" : "billing",
                                .client = "c1",
                                .topic = "orders",
                                .first = i / 100,
                                .last = i / 100,
                                .offset = i / 100 + 1});
    }
  }
  return history;
}

}  // namespace

void volume() {
  compare("Produce a million 100-byte records with librdkafka", 5,
          everyone({.nodes = 1}, produce_million));
  // The mock keeps only the last 5 MiB of a partition.
  compare("Consume them with librdkafka", 5, {{"mini-broker", consume_million}});
  compare("Append them and read them back in C++", 5, {{"mini-broker", append_and_read_million}});
  const mini_broker::History history = million_events();
  compare("Check a history of a million events", 5,
          {{"mini-broker", [&] {
              const Stopwatch watch;
              if (!mini_broker::check(history).findings.empty())
                throw std::runtime_error("a false finding");
              return watch.ms();
            }}});
}

}  // namespace bench
