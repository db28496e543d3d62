#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "tests/bench/core/timing.hpp"
#include "tests/support/handle.hpp"

// The clusters that are compared.
namespace bench {

struct Shape {
  int partitions = 1;
  int nodes = 3;
  // For our side.
  mini_broker::Settings config;
  mini_broker::ClockMode clock = mini_broker::ClockMode::manual;
};

// A cluster with an empty topic, for one run. Its group of the same name is unused so far.
class Side {
 public:
  Side() = default;
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  // The CPU time of the brokers so far. For one in this process, that of all other threads.
  [[nodiscard]] virtual double cpu_ms() const;

  std::string bootstrap;
  std::string topic = "t";
};

class Ours : public Side {
 public:
  explicit Ours(Shape shape = {});

  mini_broker::Cluster cluster;
};

// librdkafka's mock cluster. It needs a client handle, by default one that is shared and untimed.
class Mock : public Side {
 public:
  explicit Mock(Shape shape = {}, support::Handle own_host = {});

  [[nodiscard]] rd_kafka_mock_cluster_t* cluster() const { return cluster_.get(); }

 private:
  support::Handle own_host_;
  support::Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster_;
};

// One contender for us and one for each peer. kfake and Apache Kafka run all the while, in a
// process each, with one node and no replication, all of which helps them.
std::vector<Contender> everyone(Shape shape, const std::function<double(Side&)>& run);

// client_config, with this address. Every side gets the same.
mini_broker::Settings tuned(const Side& side, const std::string& id,
                            const std::string& library = "librdkafka");

// Only the address, the group and `earliest`.
mini_broker::Settings stock(const Side& side);

// Produces 100 records, consumes them in a group, commits and closes. Returns the time.
double round_trip(const Side& side);

// Commits offset 0 on every partition through a client, so that no consumer waits to reset.
void seed_offsets(const Side& side, int partitions);

}  // namespace bench
