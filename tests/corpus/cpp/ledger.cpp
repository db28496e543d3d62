// Writes orders to a ledger in batches, of four or of 200 ms. Each is written at least once.
#include <chrono>
#include <cstddef>
#include <fstream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "service.hpp"

namespace {

using namespace service;
using namespace std::chrono_literals;

class Ledger : public RdKafka::RebalanceCb {
 public:
  Ledger() {
    const auto config = config_with({{"group.id", "ledger"},
                                     {"auto.offset.reset", "earliest"},
                                     {"enable.auto.commit", "false"}});
    set(*config, "rebalance_cb", this);
    consumer_ = create<RdKafka::KafkaConsumer>(*config);
  }

  void run() {
    batches_.resize(count_partitions());
    consumer_->subscribe({"orders"});
    while (!stopping) {
      if (const auto order = next_order(*consumer_)) add(*order);
      if (waiting_ >= 4 || Clock::now() >= due_) flush();
    }
    if (bug == "commit_at_shutdown") discard();
    flush();
    consumer_->close();
  }

  void rebalance_cb(RdKafka::KafkaConsumer* consumer, RdKafka::ErrorCode event,
                    std::vector<RdKafka::TopicPartition*>& partitions) override {
    if (event == RdKafka::ERR__ASSIGN_PARTITIONS) {
      consumer->assign(partitions);
      return;
    }
    if (bug == "revoke_drops_batch") discard();
    flush();
    consumer->unassign();
  }

 private:
  std::size_t count_partitions() {
    while (!stopping) {
      const auto metadata = metadata_of(*consumer_);
      if (!metadata) continue;
      for (const auto* topic : *metadata->topics()) {
        if (topic->topic() == "orders") return topic->partitions()->size();
      }
    }
    return 0;
  }

  void add(const RdKafka::Message& order) {
    const auto partition = static_cast<std::size_t>(order.partition());
    if (partition >= batches_.size() && bug != "table_sized_at_start")
      batches_.resize(partition + 1);
    batches_.at(partition) += value_of(order) + '\n';
    if (waiting_++ == 0) due_ = Clock::now() + 200ms;
    committed_ = false;
  }

  void flush() {
    if (bug == "commit_before_write" && !committed_) committed_ = commit(*consumer_);
    if (waiting_ > 0) write();
    if (!committed_) committed_ = commit(*consumer_);
    due_ = Clock::now() + 200ms;
  }

  void write() {
    std::this_thread::sleep_for(20ms);  // The database's round trip.
    std::ofstream file(variable("MINI_BROKER_RUN_DIR") + "/ledger", std::ios::app);
    for (const std::string& batch : batches_) file << batch;
    if (!file.flush()) fail("cannot write the ledger");
    discard();
  }

  void discard() {
    for (std::string& batch : batches_) batch.clear();
    waiting_ = 0;
  }

  std::unique_ptr<RdKafka::KafkaConsumer> consumer_;
  std::vector<std::string> batches_;  // By partition.
  int waiting_ = 0;
  bool committed_ = true;
  Clock::time_point due_;
};

}  // namespace

int main(int argc, char** argv) {
  start(
      argc, argv,
      {"commit_before_write", "commit_at_shutdown", "revoke_drops_batch", "table_sized_at_start"});
  Ledger().run();
}
