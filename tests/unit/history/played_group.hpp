#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/script/scripted_producer.hpp"
#include "tests/unit/history/consumers.hpp"

namespace mini_broker {

// What a consumer can do wrong. It does so once, except that an ignored topic stays ignored.
enum class Mistake {
  none,
  drops_a_record,
  repeats_a_record,
  swaps_two_records,
  seeks_ahead,
  commits_ahead,
  commits_backwards,
  commits_for_another,
  ignores_a_topic,
  never_gets_past_a_record,
};

// A seeded life of group "g" on a real Broker. It keeps its own books on what happened, and never
// reads the history.
class PlayedGroup : public Script {
 public:
  PlayedGroup(unsigned seed, Mistake planned);

  // `none` if the planned mistake found no occasion.
  Mistake made = Mistake::none;
  // A consumer had to apply auto.offset.reset after it had had a position.
  bool lost_its_place = false;
  // Which of the troubles that are not the consumer's fault came up.
  std::set<std::string> met;

 private:
  struct Reading {
    std::int64_t position = 0;
    // Records that were fetched and wait to be processed.
    std::deque<std::int64_t> queue;

    [[nodiscard]] std::int64_t done() const { return queue.empty() ? position : queue.front(); }
  };
  struct Consumer : ScriptedConsumer {
    std::map<TopicPartition, Reading> readings;
  };
  struct Writer {
    ScriptedProducer producer;
    // The values of its open transaction.
    std::vector<std::string> values;
  };

  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  bool errs(Mistake mistake);
  const TopicPartition& any_partition() { return partitions_[random_() % partitions_.size()]; }
  Partition& log_of(const TopicPartition& partition) { return broker.topics.require(partition); }

  void step();
  void write();
  void end_transaction(Writer& writer);
  void trim_some();
  void make_topic_again();
  void peek();
  void change_members(std::size_t count);
  void poll_some();
  // Whether the position moved.
  bool fetch_next(Consumer& consumer, const TopicPartition& partition);
  void make_mistake(Consumer& consumer, const TopicPartition& partition);
  void process_next(Consumer& consumer, const TopicPartition& partition);
  void commit_done(Consumer& consumer, const TopicPartition& partition);
  void finish();

  std::mt19937 random_;
  Mistake planned_;
  bool shares_names_;
  bool has_monitor_;
  const std::vector<std::string> topics_{"orders", "refunds", "states"};
  const std::vector<TopicPartition> partitions_{
      {"orders", 0}, {"orders", 1}, {"refunds", 0}, {"states", 0}};
  std::list<Consumer> consumers_;
  std::vector<Writer> writers_;
  std::set<std::string> aborted_;
  std::map<TopicPartition, std::int64_t> committed_;
  std::set<TopicPartition> ever_committed_;
  // No fetch goes past the record that the group is stuck at.
  std::optional<TopicPartition> stuck_;
  bool started_ = false;
  int names_ = 0;
};

}  // namespace mini_broker
