#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <string>

#include <mini_broker/cluster.hpp>

#include "tests/support/handle.hpp"

// The two clusters that are compared. Each has three nodes and the topic "t".
namespace bench {

class Ours {
 public:
  explicit Ours(int partitions) { cluster.create_topic("t", {.partitions = partitions}); }

  [[nodiscard]] std::string bootstrap() const { return cluster.bootstrap(); }

  mini_broker::Cluster cluster{{.brokers = 3}};
};

// librdkafka's mock cluster. The client handle that it needs is made once, and is never timed.
class Mock {
 public:
  explicit Mock(int partitions, rd_kafka_t* host = shared_host());
  static rd_kafka_t* shared_host();

  [[nodiscard]] std::string bootstrap() const {
    return rd_kafka_mock_cluster_bootstraps(cluster_.get());
  }

 private:
  support::Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster_;
};

// The mock as a test that shares nothing has it: with a handle of its own.
class MockWithHost {
 public:
  explicit MockWithHost(int partitions) : mock_(partitions, host_.get()) {}

  [[nodiscard]] std::string bootstrap() const { return mock_.bootstrap(); }

 private:
  support::Handle host_ = support::make_client(RD_KAFKA_PRODUCER, {});
  Mock mock_;
};

// client_config, with this address. Both sides get the same.
mini_broker::Settings tuned(const std::string& bootstrap, const std::string& id);

// Commits offset 0 on every partition through a client, so that no consumer waits to reset.
void seed_offsets(const std::string& bootstrap, const std::string& group, int partitions);

}  // namespace bench
