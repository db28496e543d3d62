#include "mini_broker/store/topic_tables.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker::store {
namespace {

protocol::Bytes copy_of(std::string_view bytes) {
  auto copy = protocol::Bytes::allocate(bytes.size());
  bytes.copy(copy.mutable_data(), bytes.size());
  return copy;
}

std::vector<int> nodes_in(const std::string& text) {
  std::istringstream words(text);
  std::vector<int> nodes;
  for (int node = 0; words >> node;) nodes.push_back(node);
  return nodes;
}

std::vector<EpochStart> epochs_in(const std::string& text) {
  std::istringstream words(text);
  std::vector<EpochStart> epochs;
  for (EpochStart next; words >> next.epoch >> next.start;) epochs.push_back(next);
  if (epochs.empty()) throw Damage("a partition has no leader epoch");
  return epochs;
}

// The checker learns which offsets hold records from the history.
void announce_records(Broker& broker, const Partition& partition) {
  Event run = partition.about({.kind = EventKind::appended, .reason = Reason::restored});
  const auto add = [&](std::int64_t first, std::int64_t last) {
    first = std::max(first, partition.log.start());
    if (first > last) return;
    if (run.first >= 0 && first > run.last + 1) broker.journal.add(Event(run));
    if (run.first < 0 || first > run.last + 1) run.first = first;
    run.last = last;
  };
  const std::int64_t decided_end = partition.visible_end(/*read_committed=*/true);
  for (const StoredBatch& batch : partition.log.from(0)) {
    if (batch.first >= decided_end) break;
    if (partition.producers.hides(batch, /*read_committed=*/true)) continue;
    if (batch.cleaned_at_ms) {
      for (const auto& record : protocol::read_records(batch.bytes))
        add(record.offset, record.offset);
    } else {
      add(batch.first, batch.last);
    }
  }
  if (run.first >= 0) broker.journal.add(Event(run));
}

// Every replica has caught up by the time that the cluster serves again.
void restore_log(Broker& broker, Partition& partition, const Row& row,
                 std::vector<StoredBatch> batches) {
  partition.leader = row.as(3);
  partition.leader_epoch = row.as(4);
  // An append leaves the partition's row alone.
  const std::int64_t end = std::max(row.number(6), batches.empty() ? 0 : batches.back().last + 1);
  partition.log = Log(row.number(5), end, epochs_in(row.text(7)), std::move(batches));
  partition.high_watermark = end;
  for (Replica& replica : partition.replicas) replica.end = end;
  for (const StoredBatch& batch : partition.log.from(0)) partition.producers.remember(batch);
  broker.topics.log_changed(partition, end);
  announce_records(broker, partition);
}

}  // namespace

void TopicTables::restore(Broker& broker) {
  restore_topics(broker);
  auto batches = read_batches();
  database_.each_row("trimmed_writes", "topic, number, first_offset", [&](const Row& row) {
    broker.topics.require(TopicPartition{row.text(0), row.as(1)})
        .producers.recall(row.number(4), row.as<std::int16_t>(5),
                          {row.as(6), row.as(7), row.number(2), row.number(3), row.number(8)});
  });
  database_.each_row("trimmed_transactions", "topic", [&](const Row& row) {
    broker.topics.require(TopicPartition{row.text(0), row.as(1)})
        .producers.recall_transaction(row.number(3), row.number(2));
  });
  database_.each_row("partitions", "topic, number", [&](const Row& row) {
    Partition& partition = broker.topics.require(TopicPartition{row.text(0), row.as(1)});
    restore_log(broker, partition, row, std::move(batches[partition.id]));
  });
}

void TopicTables::restore_topics(Broker& broker) {
  std::map<std::pair<std::string, int>, Settings> settings;
  database_.each_row("settings", "topic", [&](const Row& row) {
    settings[{row.text(0), row.as(1)}][row.text(2)] = row.text(3);
  });
  for (const auto& [owner, values] : settings) {
    if (owner.first.empty()) broker.config.alter(owner.second, values);
  }
  std::map<std::string, Placement> placements;
  database_.each_row("partitions", "topic, number", [&](const Row& row) {
    refuse_if(
        broker.topics.check_replicas(placements[row.text(0)].emplace_back(nodes_in(row.text(2)))));
  });
  database_.each_row("topics", "name", [&](const Row& row) {
    const std::string name = row.text(0);
    const Placement& placement = placements[name];
    SavedTopic& saved = saved_[name];
    if (std::ssize(placement) != row.number(2) || row.bytes(1).size() != saved.id.bytes.size())
      throw Damage(fmt::format("topic {} is incomplete", name));
    std::memcpy(saved.id.bytes.data(), row.bytes(1).data(), saved.id.bytes.size());
    saved.partitions.resize(placement.size());
    broker.topics.create(name, placement, std::move(settings[{name, every_node}]), saved.id);
  });
}

std::map<TopicPartition, std::vector<StoredBatch>> TopicTables::read_batches() {
  std::map<TopicPartition, std::vector<StoredBatch>> logs;
  database_.each_row("batches", "id", [&](const Row& row) {
    last_batch_id_ = row.number(0);
    const TopicPartition partition{row.text(1), row.as(2)};
    protocol::Bytes bytes = copy_of(row.bytes(5));
    const protocol::BatchHeader header = protocol::read_batch_header(bytes);
    logs[partition].push_back({header.base_offset, header.last_offset(), header.max_timestamp,
                               row.number(3), std::move(bytes), row.number_or_null(4)});
    rows_of(partition).push_back({header.last_offset(), last_batch_id_});
  });
  return logs;
}

void TopicTables::save_broker_settings(const Broker& broker) {
  for (int node = every_node; node <= broker.nodes.count(); ++node)
    save_settings("", node, broker.config.altered(node));
}

void TopicTables::save_settings(const std::string& topic, int node, const Settings& settings) {
  database_.run("DELETE FROM settings WHERE topic = ? AND node = ?", {topic, node});
  for (const auto& [name, value] : settings) database_.put("settings", {topic, node, name, value});
}

void TopicTables::save_topic(Broker& broker, const std::string& name) {
  const TopicState* topic = broker.topics.find(name);
  const auto former = saved_.find(name);
  if (former != saved_.end() && (topic == nullptr || topic->id != former->second.id))
    delete_topic(name);
  if (topic == nullptr) return;
  const protocol::Bytes id(std::string(topic->id.bytes.begin(), topic->id.bytes.end()));
  database_.put("topics", {name, id, std::ssize(topic->partitions)});
  save_settings(name, every_node, topic->settings);
  SavedTopic& saved = saved_[name];
  saved.id = topic->id;
  while (saved.partitions.size() < topic->partitions.size()) {
    save_partition(*topic->partitions[saved.partitions.size()]);
    saved.partitions.emplace_back();
  }
}

void TopicTables::delete_topic(const std::string& name) {
  for (const auto& rows : saved_.at(name).partitions) {
    for (const BatchRow& row : rows) delete_batch(row);
  }
  saved_.erase(name);
  database_.run("DELETE FROM topics WHERE name = ?", {name});
  for (const char* table : {"settings", "partitions", "trimmed_writes", "trimmed_transactions"})
    database_.run(fmt::format("DELETE FROM {} WHERE topic = ?", table), {name});
}

void TopicTables::save_partition(const Partition& partition) {
  const auto& [topic, number] = partition.id;
  const Log& log = partition.log;
  // A restart completes a reassignment.
  const std::vector<int> nodes =
      partition.reassignment ? partition.reassignment->target : partition.replica_nodes();
  std::string epochs;
  for (const EpochStart& entry : log.epochs())
    epochs += fmt::format("{}{} {}", epochs.empty() ? "" : " ", entry.epoch, entry.start);
  database_.put("partitions",
                {topic, number, fmt::format("{}", fmt::join(nodes, " ")), partition.leader,
                 partition.leader_epoch, log.start(), log.end(), epochs});

  // The rest of a producer's state follows from its batches.
  database_.run("DELETE FROM trimmed_writes WHERE topic = ? AND number = ?", {topic, number});
  for (const auto& [producer_id, state] : partition.producers.all()) {
    for (const ProducerStates::Written& written : state.recent) {
      if (written.last_offset >= log.start()) break;
      database_.put("trimmed_writes", {topic, number, written.first_offset, written.last_offset,
                                       producer_id, state.epoch, written.first_sequence,
                                       written.last_sequence, written.timestamp});
    }
  }
  database_.run("DELETE FROM trimmed_transactions WHERE topic = ? AND number = ?", {topic, number});
  for (const auto& [first, producer_id] : partition.producers.open_at(log.start()))
    database_.put("trimmed_transactions", {topic, number, first, producer_id});
}

void TopicTables::save_batches(const Partition& partition, std::int64_t from) {
  std::vector<BatchRow>& rows = rows_of(partition.id);
  for (; !rows.empty() && rows.back().last_offset >= from; rows.pop_back())
    delete_batch(rows.back());
  auto kept = rows.begin();
  for (; kept != rows.end() && kept->last_offset < partition.log.start(); ++kept)
    delete_batch(*kept);
  rows.erase(rows.begin(), kept);
  for (const StoredBatch& batch :
       partition.log.from(rows.empty() ? 0 : rows.back().last_offset + 1)) {
    rows.push_back({batch.last, ++last_batch_id_});
    database_.put("batches", {last_batch_id_, partition.id.topic, partition.id.partition,
                              batch.appended_at_ms, batch.cleaned_at_ms, batch.bytes});
  }
}

void TopicTables::delete_batch(const BatchRow& row) {
  database_.run("DELETE FROM batches WHERE id = ?", {row.id});
}

std::vector<TopicTables::BatchRow>& TopicTables::rows_of(const TopicPartition& partition) {
  return saved_.at(partition.topic).partitions.at(static_cast<std::size_t>(partition.partition));
}

}  // namespace mini_broker::store
