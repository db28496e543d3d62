#include "tests/unit/history/played_group.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "mini_broker/core/faults/work.hpp"

namespace mini_broker {
namespace {

void must_succeed(ErrorCode error) {
  if (error != ErrorCode::none) throw std::runtime_error(std::string(name_of(error)));
}

}  // namespace

PlayedGroup::PlayedGroup(unsigned seed, Mistake planned)
    : random_(seed), planned_(planned), shares_names_(one_in(2)), has_monitor_(one_in(5)) {
  create_topic("orders", 2);
  create_topic("refunds");
  create_topic("states", 1, 1, {{"cleanup.policy", "compact"}});
  for (const char* id : {"first", "second"}) {
    ScriptedProducer& producer = writers_.emplace_back(Writer{{*this, id}}).producer;
    if (shares_names_) producer.shared_name = "rdkafka";
    must_succeed(producer.init());
  }
  if (shares_names_) met.insert("shared ids");
  for (int i = below(12); i > 0; --i) one_in(4) ? trim_some() : write();
  change_members(1 + below(2));
  for (int i = 0; i < 50; ++i) step();
  finish();
}

bool PlayedGroup::errs(Mistake mistake) {
  if (planned_ != mistake || made != Mistake::none || !one_in(2)) return false;
  made = mistake;
  return true;
}

void PlayedGroup::step() {
  const int choice = below(100);
  if (choice < 35) {
    write();
  } else if (choice < 40) {
    end_transaction(writers_[random_() % writers_.size()]);
  } else if (choice < 44) {
    perform(compact("states"));
  } else if (choice < 47) {
    trim_some();
  } else if (choice < 48) {
    make_topic_again();
  } else if (choice < 55) {
    change_members(below(4));
  } else if (choice < 62 && has_monitor_) {
    peek();
  } else {
    poll_some();
  }
}

void PlayedGroup::write() {
  const TopicPartition& partition = any_partition();
  std::vector<Message> messages(1 + random_() % 4);
  std::vector<std::string> values;
  for (Message& message : messages) {
    message.key = std::to_string(below(3));
    message.value = values.emplace_back(std::to_string(++names_));
  }
  if (partition.topic == "states" || one_in(2))
    return perform(append(partition.topic, messages, partition.partition));
  Writer& writer = writers_[random_() % writers_.size()];
  must_succeed(writer.producer.write(partition, values));
  writer.values.insert(writer.values.end(), values.begin(), values.end());
  if (one_in(2)) end_transaction(writer);
}

void PlayedGroup::end_transaction(Writer& writer) {
  const std::vector<std::string> values = std::exchange(writer.values, {});
  if (values.empty()) return;
  if (!one_in(3)) return must_succeed(writer.producer.commit());
  must_succeed(writer.producer.abort());
  aborted_.insert(values.begin(), values.end());
  met.insert("aborts");
}

// Before the group exists anything may go, and afterwards only what it has committed.
void PlayedGroup::trim_some() {
  const TopicPartition& partition = any_partition();
  const std::int64_t end = log_of(partition).visible_end(/*read_committed=*/true);
  const std::int64_t before = started_ ? std::min(committed_[partition], end) : below(end + 1);
  if (partition.topic == "states" || before <= log_of(partition).log.start()) return;
  perform(trim(partition, Record{before}));
  met.insert(started_ ? "trims" : "early trims");
}

// The consumers keep their assignment, and find their position out of range.
void PlayedGroup::make_topic_again() {
  const TopicPartition partition{"refunds", 0};
  // The record that a mistake cost would go with the topic, and the mistake then do no harm.
  if (made != Mistake::none) return;
  for (Writer& writer : writers_) end_transaction(writer);
  perform(delete_topic(partition.topic));
  create_topic(partition.topic);
  committed_.erase(partition);
  writers_.clear();
  for (int i = 0; i < 2; ++i) {
    ScriptedProducer& producer =
        writers_.emplace_back(Writer{{*this, std::to_string(++names_)}}).producer;
    if (shares_names_) producer.shared_name = "rdkafka";
    must_succeed(producer.init());
  }
  lost_its_place = lost_its_place || ever_committed_.contains(partition);
  for (Consumer& consumer : consumers_) {
    const auto reading = consumer.readings.find(partition);
    if (reading == consumer.readings.end()) continue;
    // Work that was under way ends after its topic has gone.
    if (!reading->second.queue.empty()) process_next(consumer, partition);
    if (consumer.fetch(partition, reading->second.position).error_code != ErrorCode::none) {
      consumer.fetch(partition, consumer.log_edge(partition, false));
      lost_its_place = true;
    }
    reading->second = {};
  }
  met.insert("re-created topics");
}

// A reader outside the group, which has the name of its members if they share one.
void PlayedGroup::peek() {
  const ScriptedConsumer monitor{this, shares_names_ ? "rdkafka" : "monitor", "monitor", "audit"};
  const TopicPartition& partition = any_partition();
  if (one_in(4)) monitor.committed(partition);
  const std::int64_t start = monitor.log_edge(partition, false);
  const std::int64_t end = std::max(start, monitor.log_edge(partition, true));
  monitor.fetch(partition, start + below(end - start + 1));
  if (one_in(2)) monitor.close();
  met.insert("monitors");
}

void PlayedGroup::change_members(std::size_t count) {
  for (Consumer& consumer : consumers_) {
    for (const auto& [partition, reading] : consumer.readings) commit_done(consumer, partition);
    consumer.readings.clear();
  }
  for (; consumers_.size() > count; consumers_.pop_front()) consumers_.front().close();
  while (consumers_.size() < count) {
    const std::string instance = "c" + std::to_string(++names_);
    consumers_.push_back({{this, shares_names_ ? "rdkafka" : instance, instance}});
  }
  if (count == 0) {
    met.insert("empty groups");
    return;
  }
  std::vector<ScriptedConsumer*> members;
  for (Consumer& consumer : consumers_) members.push_back(&consumer);
  std::vector<Partitions> shares(count);
  for (const TopicPartition& partition : partitions_) {
    const int owner = below(count);
    shares[owner][partition.topic].push_back(partition.partition);
    if (planned_ != Mistake::ignores_a_topic || partition.topic != "orders")
      std::next(consumers_.begin(), owner)->readings[partition];
  }
  rejoin_all(members, topics_, shares);
  started_ = true;
  for (Consumer& consumer : consumers_) {
    for (auto& [partition, reading] : consumer.readings) {
      reading.position = consumer.committed(partition);
      if (reading.position < 0) reading.position = consumer.log_edge(partition, false);
      if (has_monitor_ && one_in(8)) peek();
      fetch_next(consumer, partition);
    }
  }
}

void PlayedGroup::poll_some() {
  const TopicPartition& partition = any_partition();
  for (Consumer& consumer : consumers_) {
    if (!consumer.readings.contains(partition) || stuck_ == partition) continue;
    if (fetch_next(consumer, partition)) make_mistake(consumer, partition);
    const auto& queue = consumer.readings[partition].queue;
    while (!queue.empty() && stuck_ != partition && !one_in(5)) process_next(consumer, partition);
    if (one_in(2)) commit_done(consumer, partition);
  }
}

bool PlayedGroup::fetch_next(Consumer& consumer, const TopicPartition& partition) {
  Reading& reading = consumer.readings[partition];
  const std::int64_t from = reading.position;
  const auto reply = consumer.fetch(partition, from, one_in(2) ? 1 : 1 << 20);
  must_succeed(reply.error_code);
  for (const protocol::Bytes& chunk : reply.records) {
    for (const protocol::Bytes& bytes : protocol::split_batches(chunk)) {
      const protocol::BatchHeader header = protocol::read_batch_header(bytes);
      reading.position = header.last_offset() + 1;
      if (header.control) continue;
      const auto records = protocol::read_records(bytes);
      if (std::ssize(records) <= header.last_offset_delta) met.insert("compaction");
      for (const protocol::Record& record : records) {
        if (record.offset >= from && !aborted_.contains(*record.value))
          reading.queue.push_back(record.offset);
      }
    }
  }
  return reading.position != from;
}

void PlayedGroup::make_mistake(Consumer& consumer, const TopicPartition& partition) {
  Reading& reading = consumer.readings[partition];
  auto& queue = reading.queue;
  const auto work_off = [&] {
    while (!queue.empty()) process_next(consumer, partition);
  };
  // Adds a record that the consumer has not been sent, and returns the offset after it.
  const auto unsent_record = [&] {
    for (Writer& writer : writers_) end_transaction(writer);
    perform(append(partition.topic, {{.key = "unique", .value = "unsent"}}, partition.partition));
    return log_of(partition).log.end();
  };
  if (queue.empty()) return;
  if (errs(Mistake::drops_a_record)) {
    queue.pop_front();
  } else if (errs(Mistake::repeats_a_record)) {
    queue.push_front(queue.front());
    work_off();
  } else if (queue.size() > 1 && errs(Mistake::swaps_two_records)) {
    std::swap(queue[0], queue[1]);
    work_off();
  } else if (errs(Mistake::seeks_ahead)) {
    work_off();
    reading.position = unsent_record();
    perform(append(partition.topic, {{.key = "next", .value = "next"}}, partition.partition));
    fetch_next(consumer, partition);
  } else if (errs(Mistake::commits_ahead)) {
    work_off();
    reading.position = unsent_record();
    commit_done(consumer, partition);
  } else if (errs(Mistake::commits_backwards)) {
    work_off();
    for (const int back : {0, 1, 0})
      must_succeed(consumer.commit(partition, reading.done() - back));
  } else if (consumers_.size() > 1 && errs(Mistake::commits_for_another)) {
    const Consumer& other =
        &consumer == &consumers_.front() ? consumers_.back() : consumers_.front();
    must_succeed(other.commit(partition, reading.done()));
  } else if (partition.topic == "orders" && errs(Mistake::never_gets_past_a_record)) {
    stuck_ = partition;
  } else {
    return;
  }
  commit_done(consumer, partition);
}

void PlayedGroup::process_next(Consumer& consumer, const TopicPartition& partition) {
  auto& queue = consumer.readings[partition].queue;
  for (const EventKind kind : {EventKind::processing, EventKind::processed})
    note_work(broker, kind, "g", partition, Record{queue.front()}, consumer.name, {});
  queue.pop_front();
}

void PlayedGroup::commit_done(Consumer& consumer, const TopicPartition& partition) {
  const std::int64_t done = consumer.readings[partition].done();
  must_succeed(consumer.commit(partition, done));
  committed_[partition] = done;
  ever_committed_.insert(partition);
}

// The group reads to the end of every log, and then may close.
void PlayedGroup::finish() {
  for (Writer& writer : writers_) end_transaction(writer);
  if (planned_ == Mistake::ignores_a_topic) {
    perform(append("orders", numbered(1)));
    made = planned_;
  }
  const auto rebalance_often = [&] {
    for (int i = 0; i < 4; ++i) change_members(std::max<std::size_t>(consumers_.size(), 1));
  };
  if (consumers_.empty()) change_members(1);
  for (Consumer& consumer : consumers_) {
    for (auto& [partition, reading] : consumer.readings) {
      if (stuck_ == partition) continue;
      while (fetch_next(consumer, partition)) continue;
      // It commits the last record, and not the markers that follow.
      std::optional<std::int64_t> last;
      for (; !reading.queue.empty(); process_next(consumer, partition))
        last = reading.queue.front();
      if (last) reading.position = *last + 1;
      commit_done(consumer, partition);
    }
  }
  if (stuck_ || one_in(4)) rebalance_often();
  if (one_in(3)) change_members(0);
}

}  // namespace mini_broker
