#include "tests/bench/core/sides.hpp"

#include <dlfcn.h>

#include "tests/support/consumer.hpp"

namespace bench {

rd_kafka_t* Mock::shared_host() {
  static const support::Handle host = support::make_client(RD_KAFKA_PRODUCER, {});
  return host.get();
}

Mock::Mock(int partitions, rd_kafka_t* host) {
  // Newer than the headers that this is built with.
  static const auto set_delay = reinterpret_cast<void (*)(rd_kafka_mock_cluster_t*, std::int32_t)>(
      dlsym(RTLD_DEFAULT, "rd_kafka_mock_group_initial_rebalance_delay_ms"));
  if (set_delay == nullptr)
    throw std::runtime_error("this librdkafka's mock cannot be tuned; use ./dev bench");
  cluster_.reset(rd_kafka_mock_cluster_new(host, 3));
  set_delay(cluster_.get(), 0);
  support::must(rd_kafka_mock_topic_create(cluster_.get(), "t", partitions, 3), "create a topic");
}

mini_broker::Settings tuned(const std::string& bootstrap, const std::string& id) {
  static const mini_broker::Settings preset = mini_broker::Cluster().client_config("any");
  return support::with(preset, {{"bootstrap.servers", bootstrap}, {"client.id", id}});
}

void seed_offsets(const std::string& bootstrap, const std::string& group, int partitions) {
  support::Consumer tool(support::with(tuned(bootstrap, "seeder"), {{"group.id", group}}));
  support::Positions start;
  for (int partition = 0; partition < partitions; ++partition) start[{"t", partition}] = {0};
  support::must(tool.commit(start), "seed offsets");
}

}  // namespace bench
