#include "mini_broker/core/faults/work.hpp"

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

void note_work(Broker& broker, EventKind kind, const std::string& group_id,
               const TopicPartition& partition, Record record, const std::string& client,
               Pause caller) {
  if (broker.clients.has_crashed(client)) {
    // A thread that runs on after `crash` stands for a process that finished nothing more.
    if (kind == EventKind::processing) return;
    kind = EventKind::processing_abandoned;
  }
  Moment moment{.point = name_of(kind),
                .groups = {group_id},
                .client = client,
                .targets = {{partition, record.offset, record.offset}}};
  std::string other_owner;
  if (const Group* group = broker.groups.find(group_id)) {
    const Member* owner = group->owner_of(partition);
    const bool owns = owner != nullptr && (client.empty() || owner->client == client);
    if (const Member* member = owns ? owner : group->sole_member_of(client)) {
      moment.client = member->client;
      group->describe_member(member->id, moment);
    }
    if (owner != nullptr && !owns) other_owner = group->name_of(*owner);
  }
  broker.journal.add({.kind = kind,
                      .partition = partition.partition,
                      .group = group_id,
                      .member = client.empty() ? "" : moment.member,
                      .client = client,
                      .topic = partition.topic,
                      .first = record.offset,
                      .last = record.offset,
                      .owner = std::move(other_owner)});
  if (broker.rules.watching(moment.point))
    broker.rules.pass(std::move(moment), [caller = std::move(caller)] {});
}

}  // namespace mini_broker
