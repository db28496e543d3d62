// Copies each order to the topic `routed`, at least once. It refuses to run on a topic that has
// fewer than two replicas.
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "service.hpp"

namespace {

using namespace service;
using namespace std::chrono_literals;

class Router : public RdKafka::DeliveryReportCb {
 public:
  Router() {
    consumer_ = create<RdKafka::KafkaConsumer>(*config_with({{"group.id", "router"},
                                                             {"auto.offset.reset", "earliest"},
                                                             {"enable.auto.commit", "false"}}));
    // A write must fail before the consumer is evicted for not polling.
    const auto config = config_with({{"message.timeout.ms", "30000"}});
    set(*config, "dr_cb", this);
    if (bug == "no_retries") set(*config, "retries", std::string("0"));
    producer_ = create<RdKafka::Producer>(*config);
  }

  void run() {
    consumer_->subscribe({"orders"});
    bool committed = true;
    while (!stopping) {
      if (Clock::now() >= next_check_) check_replicas();
      if (const auto order = next_order(*consumer_)) {
        if (!route(value_of(*order))) break;
        committed = false;
      }
      if (!committed) committed = commit(*consumer_);
    }
    consumer_->close();
  }

  void dr_cb(RdKafka::Message& message) override { report_ = message.err(); }

 private:
  void check_replicas() {
    next_check_ = Clock::now() + 500ms;
    const auto metadata = metadata_of(*producer_);
    if (!metadata) return;
    for (const auto* topic : *metadata->topics()) {
      if (topic->topic() != "orders" && topic->topic() != "routed") continue;
      for (const auto* partition : *topic->partitions()) {
        if (partition->err() != RdKafka::ERR_NO_ERROR) continue;
        const std::size_t replicas = partition->replicas()->size();
        if (bug == "exact_replica_count" ? replicas != 2 : replicas < 2)
          fail(topic->topic() + " has the wrong replication factor");
      }
    }
  }

  // False if the service was stopped first.
  bool route(std::string order) {
    while (!stopping) {
      report_.reset();
      const auto refusal =
          producer_->produce("routed", RdKafka::Topic::PARTITION_UA, RdKafka::Producer::RK_MSG_COPY,
                             order.data(), order.size(), nullptr, 0, 0, nullptr);
      if (refusal != RdKafka::ERR_NO_ERROR) report_ = refusal;
      while (!report_) producer_->poll(1000);
      if (report_ == RdKafka::ERR_NO_ERROR || bug == "delivery_error_ignored") return true;
      // This form takes any refusal for the record's own fault, and skips the record.
      if (bug == "no_retries" && report_ != RdKafka::ERR__MSG_TIMED_OUT) return true;
      std::this_thread::sleep_for(100ms);
    }
    return false;
  }

  std::unique_ptr<RdKafka::KafkaConsumer> consumer_;
  std::unique_ptr<RdKafka::Producer> producer_;
  std::optional<RdKafka::ErrorCode> report_;
  Clock::time_point next_check_;
};

}  // namespace

int main(int argc, char** argv) {
  start(argc, argv, {"exact_replica_count", "delivery_error_ignored", "no_retries"});
  Router().run();
}
