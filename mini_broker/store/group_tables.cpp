#include "mini_broker/store/group_tables.hpp"

#include <map>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker::store {
namespace {

// The offsets that wait for a transaction follow it, in order of arrival.
constexpr int committed_place = 0;

void save_share_records(Database& database, const Group& group, const SharePartition* shared,
                        const TopicPartition& partition) {
  database.run("DELETE FROM share_records WHERE group_id = ? AND topic = ? AND number = ?",
               {group.id, partition.topic, partition.partition});
  if (shared == nullptr || group.offsets.find(partition) == nullptr) return;
  for (const SharedRecords& run : shared->snapshot()) {
    // As in Kafka, a delivery counts only once its lock has ended.
    database.put("share_records",
                 {group.id, partition.topic, partition.partition, run.first, run.last,
                  run.delivery_count - (run.locked_by ? 1 : 0), run.finished ? 1 : 0});
  }
}

}  // namespace

void restore_groups(Database& database, Broker& broker) {
  std::map<std::string, Settings> settings;
  database.each_row("group_settings", "group_id",
                    [&](const Row& row) { settings[row.text(0)][row.text(1)] = row.text(2); });
  for (auto& [id, values] : settings) broker.config.alter_group(id, std::move(values));
  // That topic has these offsets already.
  TopicState* const offsets_topic = std::exchange(broker.topics.offsets_topic, nullptr);
  database.each_row("consumer_groups", "id", [&](const Row& row) {
    Group& group = broker.groups.prepare(row.text(0));
    group.exists = true;
    // Its former members must hear that they are unknown, not that there is no such group.
    if (row.bytes(1) == "consumer") {
      ConsumerProtocol::take_over(group);
    } else if (row.bytes(1) == "share") {
      ShareProtocol::take_over(group);
    } else {
      ClassicProtocol::of(&group)->restore_protocol_type(row.text(2));
    }
    group.generation = row.as(3);
    group.has_had_client = !row.bytes(2).empty();
    group.empty_since_ms = row.number_or_null(4).value_or(broker.clock.now_ms());
  });
  database.each_row("offsets", "group_id, topic, number, place", [&](const Row& row) {
    Offsets& offsets = broker.groups.require(row.text(0)).offsets;
    const TopicPartition partition{row.text(1), row.as(2)};
    CommittedOffset offset{row.number(4), row.as(5), row.text(6), row.number(7)};
    if (row.as(3) == committed_place) return offsets.store(partition, std::move(offset), {});
    Event event{.kind = EventKind::committed,
                .partition = partition.partition,
                .group = row.text(0),
                .topic = partition.topic,
                .offset = offset.offset,
                .producer_id = row.number(8),
                .transactional_id = row.text(10)};
    offsets.stage({row.number(8), partition, std::move(offset), std::move(event), row.as<bool>(9)});
  });
  database.each_row("share_records", "group_id, topic, number, first_offset", [&](const Row& row) {
    const SharedRecords saved{
        {row.text(1), row.as(2)}, row.number(3), row.number(4), row.as(5), row.as<bool>(6)};
    ShareProtocol* share = ShareProtocol::of(&broker.groups.require(row.text(0)));
    if (share == nullptr) throw Damage("it has share state for a group of another kind");
    share->prepare(broker.topics.require(saved.partition)).restore(saved);
  });
  broker.topics.offsets_topic = offsets_topic;
}

void save_group_settings(Database& database, const Broker& broker, const std::string& id) {
  database.run("DELETE FROM group_settings WHERE group_id = ?", {id});
  for (const auto& [name, value] : broker.config.altered_group(id))
    database.put("group_settings", {id, name, value});
}

void save_group(Database& database, Broker& broker, const std::string& id) {
  const Group* group = broker.groups.find(id);
  if (group == nullptr) {
    database.run("DELETE FROM consumer_groups WHERE id = ?", {id});
    database.run("DELETE FROM offsets WHERE group_id = ?", {id});
    database.run("DELETE FROM share_records WHERE group_id = ?", {id});
    return;
  }
  std::optional<std::int64_t> empty_since_ms;
  if (group->state() == GroupState::empty) empty_since_ms = group->empty_since_ms;
  database.put("consumer_groups",
               {id, std::string(group->protocol->type()), group->protocol->protocol_type(),
                group->generation, empty_since_ms});
}

void save_offset(Database& database, Broker& broker, const std::string& group_id,
                 const TopicPartition& partition) {
  database.run("DELETE FROM offsets WHERE group_id = ? AND topic = ? AND number = ?",
               {group_id, partition.topic, partition.partition});
  const Group* group = broker.groups.find(group_id);
  if (group == nullptr) return;
  if (const ShareProtocol* share = ShareProtocol::of(group))
    save_share_records(database, *group, share->find(partition), partition);
  const auto put = [&](int place, const StagedOffset& entry) {
    const CommittedOffset& offset = entry.offset;
    database.put("offsets",
                 {group_id, partition.topic, partition.partition, place, offset.offset,
                  offset.leader_epoch, offset.metadata, offset.committed_at_ms, entry.producer_id,
                  entry.overtaken ? 1 : 0, entry.event.transactional_id});
  };
  if (const CommittedOffset* committed = group->offsets.find(partition))
    put(committed_place, {.producer_id = -1, .offset = *committed});
  int place = committed_place;
  for (const StagedOffset& staged : group->offsets.staged(partition)) put(++place, staged);
}

}  // namespace mini_broker::store
