// Archives each order exactly once, in numbered files for each partition. The files say where to
// resume, and the group's offsets only show progress.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <vector>

#include <unistd.h>

#include "service.hpp"

namespace {

using namespace service;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

fs::path folder() { return fs::path(variable("MINI_BROKER_RUN_DIR")) / "archive"; }

// One partition's files, whose lines are an offset and an order.
struct Shelf {
  int partition = 0;
  int files = 0;
  std::int64_t last = -1;

  fs::path next_file() const {
    return folder() / (std::to_string(partition) + "-" + std::to_string(files));
  }

  void catch_up() {
    for (; fs::exists(next_file()); ++files) {
      std::ifstream file(next_file());
      std::string order;
      for (std::int64_t offset = 0; file >> offset >> order;) last = offset;
    }
  }

  // False if another instance has written that file.
  bool add(const std::vector<std::pair<std::int64_t, std::string>>& orders) {
    const fs::path draft = folder() / (".draft-" + std::to_string(getpid()));
    fs::remove(draft);
    {
      std::ofstream file(draft);
      for (const auto& [offset, order] : orders) file << offset << ' ' << order << '\n';
    }
    std::error_code taken;
    fs::create_hard_link(draft, next_file(), taken);
    catch_up();
    return !taken;
  }
};

struct Writer {
  Shelf shelf;
  std::vector<std::pair<std::int64_t, std::string>> unfiled;
  Clock::time_point due;
  std::int64_t filed_by_others = -1;
  std::int64_t committed = 0;

  void take(const RdKafka::Message& order) {
    if (order.offset() <= filed_by_others) return;
    if (unfiled.empty()) due = Clock::now() + 2s;
    unfiled.emplace_back(order.offset(), value_of(order));
  }

  void file_if_due() {
    if (unfiled.empty() || (unfiled.size() < 3 && Clock::now() < due)) return;
    if (shelf.add(unfiled)) return unfiled.clear();
    filed_by_others = shelf.last;
    std::erase_if(unfiled, [&](const auto& order) { return order.first <= shelf.last; });
  }
};

class Archiver : RdKafka::RebalanceCb {
 public:
  void run() {
    const auto config = config_with({{"group.id", "archiver"}, {"enable.auto.commit", "false"}});
    set(*config, "rebalance_cb", static_cast<RdKafka::RebalanceCb*>(this));
    consumer_ = create<RdKafka::KafkaConsumer>(*config);
    consumer_->subscribe({"orders"});
    for (auto next_report = Clock::now() + 10s; !stopping;) {
      if (const auto order = next_order(*consumer_)) writers_.at(order->partition()).take(*order);
      for (const int partition : owned_) {
        writers_.at(partition).file_if_due();
        show_progress(writers_.at(partition));
      }
      if (Clock::now() < next_report) continue;
      report();
      next_report = Clock::now() + 10s;
    }
    consumer_->close();
  }

 private:
  void rebalance_cb(RdKafka::KafkaConsumer* consumer, RdKafka::ErrorCode event,
                    std::vector<RdKafka::TopicPartition*>& partitions) override {
    // librdkafka 2.0.2 can assign twice with no revoke between, so both start afresh.
    owned_.clear();
    if (bug != "unfiled_orders_kept") writers_.clear();
    if (event != RdKafka::ERR__ASSIGN_PARTITIONS) {
      consumer->unassign();
      return;
    }
    if (!partitions.empty() || bug == "empty_assignment") {
      std::cerr << "assigned partitions of " << partitions.at(0)->topic() << '\n';
    }
    for (RdKafka::TopicPartition* each : partitions) {
      Shelf& shelf = writers_[each->partition()].shelf;
      shelf.partition = each->partition();
      shelf.catch_up();
      const bool repeats = bug == "resumes_at_last_offset" && shelf.last >= 0;
      each->set_offset(repeats ? shelf.last : shelf.last + 1);
      owned_.push_back(each->partition());
    }
    for (const int partition : all_partitions()) watched_[partition].partition = partition;
    consumer->assign(partitions);
  }

  void show_progress(Writer& writer) {
    const std::int64_t next = writer.shelf.last + 1;
    if (next == writer.committed) return;
    const std::unique_ptr<RdKafka::TopicPartition> position(
        RdKafka::TopicPartition::create("orders", writer.shelf.partition, next));
    std::vector positions{position.get()};
    if (consumer_->commitSync(positions) == RdKafka::ERR_NO_ERROR) writer.committed = next;
  }

  // Logs how far the whole archive has got.
  void report() {
    if (watched_.empty()) return;
    for (const int partition : all_partitions()) {
      if (!watched_.contains(partition) && bug != "report_ahead_of_rebalance") continue;
      Shelf& shelf = watched_.at(partition);
      shelf.catch_up();
      std::cerr << "partition " << partition << " is archived through " << shelf.last << '\n';
    }
  }

  std::vector<int> all_partitions() {
    std::vector<int> partitions;
    const auto metadata = metadata_of(*consumer_);
    if (!metadata) return partitions;
    for (const auto* topic : *metadata->topics()) {
      if (topic->topic() != "orders") continue;
      for (const auto* each : *topic->partitions()) partitions.push_back(each->id());
    }
    return partitions;
  }

  std::unique_ptr<RdKafka::KafkaConsumer> consumer_;
  std::vector<int> owned_;
  std::map<int, Writer> writers_;
  std::map<int, Shelf> watched_;
};

}  // namespace

int main(int argc, char** argv) {
  start(argc, argv,
        {"resumes_at_last_offset", "unfiled_orders_kept", "empty_assignment",
         "report_ahead_of_rebalance"});
  fs::create_directories(folder());
  Archiver().run();
}
