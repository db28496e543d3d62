#include "mini_broker/core/topology/topics.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"
#include "mini_broker/core/topology/compaction.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

Partition* partition_of(TopicState* topic, int index) {
  if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) return nullptr;
  return topic->partitions[static_cast<std::size_t>(index)].get();
}

Refusal check_topic_name(const std::string& name) {
  constexpr std::string_view legal =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name == "." || name == ".." || name.size() > 249 ||
      name.find_first_not_of(legal) != std::string::npos) {
    return {ErrorCode::invalid_topic_exception,
            fmt::format("\"{}\" is no topic name: use 1 to 249 ASCII letters, digits, '.', '_' "
                        "and '-', and neither \".\" nor \"..\"",
                        name.substr(0, 300))};
  }
  return {};
}

// Kafka's metrics cannot tell '.' from '_', so it refuses names that differ only there.
std::string metric_name(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

std::optional<protocol::Compression> forced_codec(std::string_view setting) {
  using enum protocol::Compression;
  constexpr std::pair<std::string_view, protocol::Compression> codecs[] = {
      {"uncompressed", none}, {"gzip", gzip}, {"snappy", snappy}, {"lz4", lz4}, {"zstd", zstd}};
  for (const auto& [word, codec] : codecs) {
    if (setting.find(word) != std::string_view::npos) return codec;
  }
  return std::nullopt;
}

}  // namespace

TopicState* Topics::find(std::string_view name) {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

TopicState* Topics::find(const protocol::Uuid& id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Partition* Topics::find(const TopicPartition& partition) {
  return partition_of(find(partition.topic), partition.partition);
}

Located Topics::locate(std::string_view name, const protocol::Uuid& id, bool by_id, int partition) {
  TopicState* topic = by_id ? find(id) : find(name);
  if (topic == nullptr && by_id) return {.error = ErrorCode::unknown_topic_id};
  if (Partition* found = partition_of(topic, partition)) return {.partition = found};
  return {.error = ErrorCode::unknown_topic_or_partition};
}

TopicState& Topics::require(std::string_view name) {
  TopicState* topic = find(name);
  if (topic == nullptr)
    refuse("there is no topic \"{}\"; the topics are {}", name, keys_of(topics_));
  return *topic;
}

Partition& Topics::require(const TopicPartition& partition) {
  TopicState& topic = require(partition.topic);
  Partition* found = partition_of(&topic, partition.partition);
  if (found == nullptr) {
    refuse("there is no partition {}; {} has partitions 0 to {}", partition, topic.name,
           topic.partitions.size() - 1);
  }
  return *found;
}

Refusal Topics::check_known(const std::string& name) const {
  if (topics_.contains(name)) return {};
  if (Refusal refusal = check_topic_name(name)) return refusal;
  return {ErrorCode::unknown_topic_or_partition, fmt::format("there is no topic \"{}\"", name)};
}

Refusal Topics::check_new_name(const std::string& name) const {
  if (Refusal refusal = check_topic_name(name)) return refusal;
  if (topics_.contains(name)) {
    return {ErrorCode::topic_already_exists, fmt::format("Topic '{}' already exists.", name)};
  }
  if (const auto other = by_metric_name_.find(metric_name(name)); other != by_metric_name_.end()) {
    return {ErrorCode::invalid_topic_exception,
            fmt::format("topic \"{}\" collides with \"{}\": '.' and '_' count as one", name,
                        other->second)};
  }
  return {};
}

Refusal Topics::check_shape(int partitions, int replicas) const {
  if (partitions < 1) {
    return {ErrorCode::invalid_partitions,
            fmt::format("partitions is {}, but must be at least 1", partitions)};
  }
  const auto running = std::ssize(broker_.nodes.running());
  if (replicas < 1 || replicas > running) {
    return {ErrorCode::invalid_replication_factor,
            fmt::format("replicas is {}, but must be from 1 to the {} running nodes", replicas,
                        running)};
  }
  return check_room(static_cast<std::size_t>(partitions), static_cast<std::size_t>(replicas));
}

Refusal Topics::check_room(std::size_t partitions, std::size_t replicas_each) const {
  if (partition_count_ + partitions > max_partitions) {
    return {ErrorCode::policy_violation,
            fmt::format("a cluster holds at most {} partitions", max_partitions)};
  }
  if (replica_count_ + partitions * replicas_each > max_replicas) {
    return {ErrorCode::policy_violation,
            fmt::format("a cluster holds at most {} replicas of partitions", max_replicas)};
  }
  return {};
}

Refusal Topics::check_storage(std::size_t bytes) {
  const auto& limit = broker_.options.max_stored_bytes;
  if (!limit || stored_bytes_ + bytes <= *limit) return {};
  ++storage_refusals_;
  return {ErrorCode::policy_violation,
          fmt::format("mini-broker holds {} bytes of records, and {} more would pass its storage "
                      "limit of {}; delete records or topics, or raise the limit",
                      stored_bytes_, bytes, *limit)};
}

Refusal Topics::check_replicas(const std::vector<int>& nodes) const {
  const auto invalid = [](std::string reason) {
    return Refusal{ErrorCode::invalid_replica_assignment, std::move(reason)};
  };
  if (nodes.empty()) return invalid("the list of replicas is empty");
  std::set<int> seen;
  for (const int node : nodes) {
    if (!broker_.nodes.exists(node)) {
      return invalid(broker_.nodes.explain_missing(node));
    }
    if (!seen.insert(node).second) {
      return invalid(fmt::format("node {} is among the replicas twice", node));
    }
  }
  return {};
}

Placement Topics::place(int first_partition, int count, int replicas) const {
  const std::vector<int> nodes = broker_.nodes.running();
  Placement placement;
  for (int partition = first_partition; partition < first_partition + count; ++partition) {
    auto& list = placement.emplace_back();
    for (int i = 0; i < replicas; ++i) {
      list.push_back(nodes[static_cast<std::size_t>(partition + i) % nodes.size()]);
    }
  }
  return placement;
}

TopicState& Topics::create(const std::string& name, const Placement& placement, Settings settings,
                           std::optional<protocol::Uuid> former_id) {
  TopicState& topic = topics_[name];
  topic.name = name;
  topic.id = former_id ? *former_id : broker_.ids.new_topic_id();
  by_id_[topic.id] = &topic;
  by_metric_name_[metric_name(name)] = name;
  configure(topic, std::move(settings));
  add_partitions(topic, placement);
  broker_.journal.add(
      {.kind = EventKind::topic_created,
       .topic = name,
       .detail = fmt::format("{} partition{}", placement.size(), placement.size() == 1 ? "" : "s"),
       .topic_id = topic.id.bytes});
  just_deleted_.erase(name);
  if (name == offsets_topic_name) {
    offsets_topic = &topic;
    if (!former_id) fill_offsets_topic(broker_);
  }
  broker_.groups.topic_changed(name);
  return topic;
}

void Topics::grow(TopicState& topic, const Placement& placement) {
  if (broker_.storage != nullptr) broker_.storage->topic_changed(topic.name);
  topic.withholds_last = false;
  add_partitions(topic, placement);
  broker_.journal.add({.kind = EventKind::partitions_added,
                       .topic = topic.name,
                       .detail = fmt::format("now {} partitions", topic.partitions.size())});
  broker_.groups.topic_changed(topic.name);
}

void Topics::add_partitions(TopicState& topic, const Placement& placement) {
  for (const auto& nodes : placement) {
    auto partition = std::make_unique<Partition>();
    partition->id = {topic.name, static_cast<int>(topic.partitions.size())};
    partition->topic_id = topic.id.bytes;
    partition->policy = &topic.policy;
    for (const int node : nodes) {
      const bool running = broker_.nodes.is_running(node);
      partition->replicas.push_back({.node = node, .in_sync = running});
      if (running && partition->leader == no_leader) partition->leader = node;
    }
    topic.partitions.push_back(std::move(partition));
    topic.counted_replicas += nodes.size();
    replica_count_ += nodes.size();
  }
  partition_count_ += placement.size();
}

void Topics::configure(TopicState& topic, Settings settings) {
  if (broker_.storage != nullptr) broker_.storage->topic_changed(topic.name);
  topic.settings = std::move(settings);
  const Config& config = broker_.config;
  const auto has = [&](std::string_view name, std::string_view word) {
    return config.topic_text(topic.settings, name).find(word) != std::string_view::npos;
  };
  topic.policy = {
      .min_in_sync = config.topic_number(topic.settings, "min.insync.replicas"),
      .max_batch_bytes = config.topic_number(topic.settings, "max.message.bytes"),
      .retention_ms = config.topic_number(topic.settings, "retention.ms"),
      .retention_ms_is_set = config.topic_is_set(topic.settings, "retention.ms"),
      .retention_bytes = config.topic_number(topic.settings, "retention.bytes"),
      .deletes = has("cleanup.policy", "delete"),
      .compacts = has("cleanup.policy", "compact"),
      .log_append_time = has("message.timestamp.type", "LogAppendTime"),
      .unclean_election = config.topic_flag(topic.settings, "unclean.leader.election.enable"),
      .tombstone_retention_ms = config.topic_number(topic.settings, "delete.retention.ms"),
      .min_compaction_lag_ms = config.topic_number(topic.settings, "min.compaction.lag.ms"),
      .is_offsets_topic = topic.name == offsets_topic_name,
      .timestamp_before_max_ms =
          config.topic_number(topic.settings, "message.timestamp.before.max.ms"),
      .timestamp_after_max_ms =
          config.topic_number(topic.settings, "message.timestamp.after.max.ms"),
      .compression = forced_codec(config.topic_text(topic.settings, "compression.type"))};
  if (TopicPolicy& policy = topic.policy; policy.compacts) {
    policy.max_compaction_lag_ms = config.topic_number(topic.settings, "max.compaction.lag.ms");
    policy.segment_ms = config.topic_number(topic.settings, "segment.ms");
    policy.segment_bytes = config.topic_number(topic.settings, "segment.bytes");
    policy.min_dirty_ratio = std::strtod(
        std::string(config.topic_text(topic.settings, "min.cleanable.dirty.ratio")).c_str(),
        nullptr);
    policy.cleaner_backoff_ms = config.number("log.cleaner.backoff.ms");
  }
  for (const auto& partition : topic.partitions) {
    if (topic.policy.compacts) wake_cleaner(broker_, *partition);
    // As when a node starts, there may now be a replica that is allowed to lead.
    on_node_started(broker_, *partition);
  }
}

void Topics::remove(TopicState& topic) {
  if (broker_.storage != nullptr) broker_.storage->topic_changed(topic.name);
  const std::string name = topic.name;
  broker_.journal.add(
      {.kind = EventKind::topic_deleted, .topic = name, .topic_id = topic.id.bytes});
  for (const auto& partition : topic.partitions) {
    partition->changed.notify(broker_.steps, Wake::changed);
    stored_bytes_ -= partition->counted_bytes;
  }
  partition_count_ -= topic.partitions.size();
  replica_count_ -= topic.counted_replicas;
  by_id_.erase(topic.id);
  by_metric_name_.erase(metric_name(name));
  if (offsets_topic == &topic) offsets_topic = nullptr;
  topics_.erase(name);
  constexpr std::size_t deletions_kept = 10'000;
  if (just_deleted_.size() == deletions_kept) just_deleted_.clear();
  just_deleted_.try_emplace(name);
  broker_.groups.topic_deleted(name);
}

bool Topics::stays_deleted(const std::string& name) {
  // Kafka takes a while to create a topic, and librdkafka asks twice for one look at it.
  constexpr Millis creation_time{250};
  const auto deleted = just_deleted_.find(name);
  if (deleted == just_deleted_.end()) return false;
  if (!deleted->second) deleted->second = broker_.pacing.now();
  return broker_.pacing.now() - *deleted->second < creation_time;
}

void Topics::log_changed(Partition& partition, std::int64_t from) {
  stored_bytes_ -= std::exchange(partition.counted_bytes, partition.log.size_bytes());
  stored_bytes_ += partition.counted_bytes;
  if (broker_.storage != nullptr) broker_.storage->batches_changed(partition.id, from);
  if (partition.policy->compacts) wake_cleaner(broker_, partition);
}

void Topics::partition_changed(const Partition& partition) const {
  if (broker_.storage != nullptr) broker_.storage->partition_changed(partition.id);
}

Refusal Topics::try_create(const std::string& name, int partitions, int replicas,
                           Settings settings) {
  if (Refusal refusal = check_new_name(name)) return refusal;
  if (Refusal refusal = check_topic_settings(settings)) return refusal;
  if (Refusal refusal = check_shape(partitions, replicas)) return refusal;
  create(name, place(0, partitions, replicas), std::move(settings));
  return {};
}

}  // namespace mini_broker
