#include "tests/bench/core/sides.hpp"

#include <dlfcn.h>

#include "tests/bench/core/outside_peer.hpp"
#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace bench {
namespace {

rd_kafka_t* shared_host() {
  static const support::Handle host = support::make_client(RD_KAFKA_PRODUCER, {});
  return host.get();
}

// These settings are newer than the headers that this is built with.
void tune_mock(rd_kafka_mock_cluster_t* cluster, const char* setter, int value) {
  static std::map<const char*, void*> found;
  void*& function = found[setter];
  if (function == nullptr) function = dlsym(RTLD_DEFAULT, setter);
  if (function == nullptr)
    throw std::runtime_error("this librdkafka's mock cannot be tuned; use ./dev bench");
  reinterpret_cast<void (*)(rd_kafka_mock_cluster_t*, int)>(function)(cluster, value);
}

}  // namespace

double Side::cpu_ms() const {
  return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

Ours::Ours(Shape shape)
    : cluster({.brokers = shape.nodes, .clock = shape.clock, .config = shape.config}) {
  cluster.create_topic(topic, {.partitions = shape.partitions});
  bootstrap = cluster.bootstrap();
}

Mock::Mock(Shape shape, support::Handle own_host)
    : own_host_(std::move(own_host)),
      cluster_(
          rd_kafka_mock_cluster_new(own_host_ ? own_host_.get() : shared_host(), shape.nodes)) {
  tune_mock(cluster_.get(), "rd_kafka_mock_group_initial_rebalance_delay_ms", 0);
  tune_mock(cluster_.get(), "rd_kafka_mock_set_group_consumer_heartbeat_interval_ms", 1);
  support::must(
      rd_kafka_mock_topic_create(cluster_.get(), topic.c_str(), shape.partitions, shape.nodes),
      "create a topic");
  bootstrap = rd_kafka_mock_cluster_bootstraps(cluster_.get());
}

std::vector<Contender> everyone(Shape shape, const std::function<double(Side&)>& run) {
  const auto on = [run](Side&& side) { return run(side); };
  std::vector<Contender> all{{"mini-broker", [=] { return on(Ours(shape)); }},
                             {"mock", [=] { return on(Mock(shape)); }}};
  for (OutsidePeer& peer : outside_peers()) {
    all.push_back({peer.name, [=, &peer] { return on(OutsideTopic(peer, shape.partitions)); }});
  }
  return all;
}

mini_broker::Settings tuned(const Side& side, const std::string& id, const std::string& library) {
  static const mini_broker::Cluster any;
  return support::with(any.client_config(id, library), {{"bootstrap.servers", side.bootstrap}});
}

mini_broker::Settings stock(const Side& side) {
  return {{"bootstrap.servers", side.bootstrap},
          {"group.id", side.topic},
          {"auto.offset.reset", "earliest"}};
}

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

void seed_offsets(const Side& side, int partitions) {
  support::Consumer tool(support::with(tuned(side, "seeder"), {{"group.id", side.topic}}));
  support::Positions start;
  for (int partition = 0; partition < partitions; ++partition) start[{side.topic, partition}] = {0};
  support::must(tool.commit(start), "seed offsets");
}

}  // namespace bench
