#include "mini_broker/core/groups/reader.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

const Member* member_reading(const Group& group, const TopicPartition& partition,
                             const std::string& client) {
  const Member* owner = group.owner_of(partition);
  if (owner != nullptr && owner->client == client) return owner;
  return group.sole_member_of(client);
}

}  // namespace

Reader& claim_partition(Broker& broker, Partition& partition, const std::string& client,
                        const std::string& group, std::uint64_t connection) {
  // Clients with random names would otherwise pile up in a long-running cluster.
  constexpr std::size_t readers_kept = 256;
  if (partition.readers.size() >= readers_kept && !partition.readers.contains(client)) {
    std::erase_if(partition.readers, [&](const auto& entry) {
      return std::ranges::none_of(entry.second.claims, [&](const Reader::Claim& claim) {
        return broker.connections.is_open(claim.connection);
      });
    });
  }
  Reader& reader = partition.readers[client];
  // A client that has gone leaves its name to the next one that uses it.
  std::erase_if(reader.claims, [&](const Reader::Claim& claim) {
    if (claim.group == group) return true;
    const Group* other = broker.groups.find(claim.group);
    return !broker.connections.is_open(claim.connection) &&
           (other == nullptr || !other->has_client(client));
  });
  // One that asks for the offsets of all groups is a monitor, and reads for none of them.
  constexpr std::size_t claims_kept = 100;
  if (reader.claims.size() == claims_kept) reader.claims.erase(reader.claims.begin());
  reader.claims.push_back({group, connection});
  reader.fetching = false;
  return reader;
}

Reader* find_reader(Partition& partition, const std::string& client) {
  const auto found = partition.readers.find(client);
  return found == partition.readers.end() ? nullptr : &found->second;
}

std::vector<std::string> reading_groups(Broker& broker, Partition& partition,
                                        const std::string& client) {
  const Reader* reader = find_reader(partition, client);
  if (reader == nullptr) return {};
  std::vector<std::string> all;
  std::vector<std::string> connected;
  for (const Reader::Claim& claim : reader->claims) {
    all.push_back(claim.group);
    if (reader->claims.size() > 1 && broker.connections.is_open(claim.connection)) {
      connected.push_back(claim.group);
    }
  }
  return connected.empty() ? all : connected;
}

Event reader_event(Broker& broker, EventKind kind, Partition& partition,
                   const std::string& client) {
  auto groups = reading_groups(broker, partition, client);
  Event event{.kind = kind,
              .ambiguous = groups.size() > 1,
              .partition = partition.id.partition,
              .client = client,
              .topic = partition.id.topic};
  if (groups.size() != 1) return event;
  event.group = std::move(groups.front());
  if (const Group* group = broker.groups.find(event.group)) {
    const Member* member = member_reading(*group, partition.id, client);
    if (member != nullptr) event.member = group->name_of(*member);
  }
  return event;
}

void attribute_reader(Broker& broker, Moment& moment) {
  for (const Target& target : moment.targets) {
    Partition* partition = broker.topics.find(target.partition);
    if (partition == nullptr) continue;
    moment.groups = reading_groups(broker, *partition, moment.client);
    if (moment.groups.empty()) continue;
    moment.ambiguous = moment.groups.size() > 1;
    const Group* group = broker.groups.find(moment.groups.front());
    if (group == nullptr || moment.ambiguous) return;
    if (const Member* member = member_reading(*group, partition->id, moment.client)) {
      group->describe_member(member->id, moment);
    }
    return;
  }
}

void note_fetch(Broker& broker, Partition& partition, const std::string& client,
                std::int64_t offset) {
  Reader* reader = find_reader(partition, client);
  if (reader == nullptr) return;
  reader->fetching = true;
  if (!reader->adrift) return;
  const Reader::Adrift adrift = *std::exchange(reader->adrift, std::nullopt);
  // librdkafka may take the log start from an earlier Fetch, without asking.
  const bool earliest =
      adrift.told_earliest == offset ||
      (offset == partition.log.start() && (adrift.out_of_range_at || adrift.told_latest != offset));
  if (!earliest && adrift.told_latest != offset) return;

  Event event = reader_event(broker, EventKind::offset_reset, partition, client);
  event.first = adrift.out_of_range_at.value_or(partition.log.start());
  event.offset = offset;
  event.error = adrift.out_of_range_at ? "OFFSET_OUT_OF_RANGE" : "";
  event.detail = earliest ? "earliest" : "latest";
  broker.journal.add(std::move(event));
}

}  // namespace mini_broker
