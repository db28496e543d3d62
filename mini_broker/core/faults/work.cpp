#include "mini_broker/core/faults/work.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {

void note_work(Broker& broker, EventKind kind, const std::string& group_id,
               const TopicPartition& partition, Record record, const std::string& client,
               Pause caller) {
  Reason reason = Reason::none;
  if (broker.clients.has_crashed(client)) {
    // A thread that runs on after `crash` stands for a process that finished nothing more.
    if (kind == EventKind::processing) return;
    if (kind == EventKind::processed) reason = Reason::after_crash;
    kind = EventKind::processing_abandoned;
  }
  Event fact{.kind = kind,
             .partition = partition.partition,
             .group = group_id,
             .client = client,
             .topic = partition.topic,
             .first = record.offset,
             .last = record.offset};
  fact.reason = reason;
  const Member* member = nullptr;
  if (const Group* group = broker.groups.find(group_id)) {
    const ShareProtocol* share = ShareProtocol::of(group);
    const Member* owner =
        share != nullptr ? share->holder_of(partition, record.offset) : group->owner_of(partition);
    const bool owns = owner != nullptr && (client.empty() || owner->client == client);
    member = owns ? owner : group->member_named(client);
    if (member != nullptr) group->name_in(fact, *member);
    if (owner != nullptr && owner != member && share == nullptr)
      fact.owner = group->name_of(*owner);
    fact.ambiguous = group->has_client(client) && group->sole_member_of(client) == nullptr;
  }
  if (Partition* read = broker.topics.find(partition)) {
    fact.topic_id = read->topic_id;
    fact.ambiguous = fact.ambiguous || has_several_readers(broker, *read, client);
  }
  const PointKind point =
      kind == EventKind::processing ? PointKind::processing : PointKind::processed;
  if (kind == EventKind::processing_abandoned || !broker.rules.watching(point)) {
    broker.journal.add(std::move(fact));
    return;
  }
  Moment moment = broker.rules.record(point, std::move(fact));
  // For actions that take their client from the point.
  if (member != nullptr) moment.client = member->client;
  broker.rules.pass(std::move(moment), [caller = std::move(caller)] {});
}

}  // namespace mini_broker
