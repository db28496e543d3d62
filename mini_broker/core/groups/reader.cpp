#include "mini_broker/core/groups/reader.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

using Claim = Reader::Claim;
using Fetcher = Reader::Fetcher;

Reader& prepare_reader(Broker& broker, Partition& partition, const std::string& client) {
  if (Reader* known = find_reader(partition, client)) return *known;
  // Clients with random names would otherwise pile up in a long-running cluster.
  constexpr std::size_t readers_kept = 256;
  if (partition.readers.size() % readers_kept == readers_kept - 1) {
    const auto is_open = [&](ConnectionId id) { return broker.connections.is_open(id); };
    std::erase_if(partition.readers, [&](const auto& entry) {
      return std::ranges::none_of(entry.second.claims, is_open, &Claim::claimant) &&
             std::ranges::none_of(entry.second.fetchers, is_open, &Fetcher::connection);
    });
  }
  return partition.readers[client];
}

bool is_gone(Broker& broker, const Claim& claim, const std::string& client) {
  if (broker.connections.is_open(claim.claimant)) return false;
  const Group* group = broker.groups.find(claim.group);
  return group == nullptr || !group->has_client(client);
}

void add_claim(Broker& broker, Reader& reader, const std::string& client, Claim claim) {
  // A client that has gone leaves its name to the next one that uses it.
  std::erase_if(reader.claims, [&](const Claim& earlier) {
    return earlier.group == claim.group || is_gone(broker, earlier, client);
  });
  // One that asks for the offsets of all groups is a monitor, and reads for none of them.
  constexpr std::size_t claims_kept = 100;
  if (reader.claims.size() == claims_kept) reader.claims.erase(reader.claims.begin());
  reader.claims.push_back(std::move(claim));
  reader.fetching = false;
}

Fetcher* find_fetcher(Reader& reader, ConnectionId connection) {
  const auto found = std::ranges::find(reader.fetchers, connection, &Fetcher::connection);
  return found == reader.fetchers.end() ? nullptr : &*found;
}

// Whether the claim can account for a connection that fetches at `offset`.
bool accounts_for(Broker& broker, const Reader& reader, const Claim& claim, const Origin& origin,
                  std::int64_t offset) {
  if (claim.claimant == origin.connection) return true;
  bool continues = false;
  for (const Fetcher& other : reader.fetchers) {
    if (other.claimant != claim.claimant) continue;
    if (other.node == origin.node && broker.connections.is_open(other.connection)) return false;
    continues = continues || other.position == offset;
  }
  // A consumer that has lost all its connections may fetch again before it rejoins.
  return continues || !is_gone(broker, claim, origin.client);
}

// Finds or adds the connection, and ties it to a claim if one can account for it.
Fetcher& prepare_fetcher(const Call& call, Partition& partition, Reader& reader,
                         std::int64_t offset) {
  Broker& broker = call.broker;
  const Origin& origin = call.origin;
  Fetcher* fetcher = find_fetcher(reader, origin.connection);
  if (fetcher == nullptr) {
    // The partition may be newer than its assignment, as when its topic was made again.
    for (const std::string& id :
         broker.groups.assignees.groups_of(origin.client, partition.id.topic)) {
      const Member* owner = broker.groups.all().at(id).owner_of(partition.id);
      if (owner != nullptr && !owner->played && owner->client == origin.client &&
          std::ranges::count(reader.claims, id, &Claim::group) == 0) {
        add_claim(broker, reader, origin.client, {id, owner->connection});
      }
    }
    constexpr std::size_t fetchers_kept = 16;
    if (reader.fetchers.size() >= fetchers_kept) {
      const auto closed = std::ranges::find_if(reader.fetchers, [&](const Fetcher& other) {
        return !broker.connections.is_open(other.connection);
      });
      if (closed != reader.fetchers.end()) reader.fetchers.erase(closed);
    }
    fetcher = &reader.fetchers.emplace_back(Fetcher{origin.connection, origin.node});
  }
  if (fetcher->claimant != 0) return *fetcher;
  const bool carries_on = fetcher->position == offset;
  for (const Claim& claim : reader.claims) {
    if (carries_on && (fetcher->came_first || is_gone(broker, claim, origin.client))) continue;
    if (!accounts_for(broker, reader, claim, origin, offset)) continue;
    fetcher->claimant = claim.claimant;
    break;
  }
  return *fetcher;
}

// The member that made the fetcher's claim, else the likeliest one of that name.
const Member* member_reading(const Group& group, const TopicPartition& partition,
                             const std::string& client, ConnectionId claimant) {
  if (const Member* sole = group.sole_member_of(client)) return sole;
  if (const Member* member = group.member_on(client, claimant)) return member;
  const Member* owner = group.owner_of(partition);
  return owner != nullptr && owner->client == client ? owner : nullptr;
}

// Fills in the group and member of an event from its connection. Returns the possible groups.
std::vector<std::string> attribute(Broker& broker, Partition& partition, Event& event) {
  std::vector<std::string> groups = reading_groups(broker, partition, event.client);
  if (groups.empty()) return groups;
  const Fetcher* fetcher = find_fetcher(*find_reader(partition, event.client), event.connection);
  event.ambiguous = groups.size() > 1 || (fetcher != nullptr && fetcher->claimant == 0);
  if (event.ambiguous) return groups;
  event.group = groups.front();
  if (const Group* group = broker.groups.find(event.group)) {
    const ConnectionId claimant = fetcher == nullptr ? 0 : fetcher->claimant;
    if (const Member* member = member_reading(*group, partition.id, event.client, claimant))
      group->name_in(event, *member);
  }
  return groups;
}

// What a Fetch at this offset shows the client to have reset to, if anything.
Reason reset_policy(const Reader::Reset& reset, std::int64_t offset, std::int64_t log_start) {
  // librdkafka may take the log start from an earlier Fetch, without asking.
  if (reset.told_earliest == offset ||
      (offset == log_start && (reset.out_of_range_at || reset.told_latest != offset))) {
    return Reason::earliest;
  }
  return reset.told_latest == offset ? Reason::latest : Reason::none;
}

}  // namespace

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
  for (const Claim& claim : reader->claims) {
    all.push_back(claim.group);
    if (reader->claims.size() > 1 && broker.connections.is_open(claim.claimant))
      connected.push_back(claim.group);
  }
  return connected.empty() ? all : connected;
}

bool has_several_readers(Broker& broker, Partition& partition, const std::string& client) {
  const Reader* reader = find_reader(partition, client);
  if (reader == nullptr || reader->fetchers.size() < 2) return false;
  // One consumer has one connection to each node.
  std::map<int, ConnectionId> claimant_by_node;
  return std::ranges::any_of(reader->fetchers, [&](const Fetcher& fetcher) {
    return fetcher.claimant != 0 && broker.connections.is_open(fetcher.connection) &&
           claimant_by_node.try_emplace(fetcher.node, fetcher.claimant).first->second !=
               fetcher.claimant;
  });
}

void attribute_reader(Broker& broker, Moment& moment) {
  for (const Target& target : moment.targets) {
    Partition* partition = broker.topics.find(target.partition);
    if (partition != nullptr) moment.groups = attribute(broker, *partition, moment);
    if (!moment.groups.empty()) return;
  }
}

void note_assignment(Broker& broker, Partition& partition, const std::string& group,
                     const Member& member) {
  Reader& reader = prepare_reader(broker, partition, member.client);
  add_claim(broker, reader, member.client, {group, member.connection});
  for (Fetcher& fetcher : reader.fetchers) fetcher.came_first = true;
}

// A consumer asks this just before it fetches, which tells us for which group it reads.
void note_offset_fetch(const Call& call, Partition& partition, const std::string& group_id,
                       bool has_offset) {
  const std::string& client = call.origin.client;
  Reader& reader = prepare_reader(call.broker, partition, client);
  const Group* group = call.broker.groups.find(group_id);
  // A consumer that only looks at its commits, or a lag monitor of that name, changes nothing.
  if (reader.fetching && group != nullptr && group->state() != GroupState::empty) return;
  // Some members ask on another connection than the one that they joined on.
  const Member* owner = group == nullptr ? nullptr : group->owner_of(partition.id);
  const bool owns = owner != nullptr && owner->client == client;
  add_claim(call.broker, reader, client,
            {group_id, owns ? owner->connection : call.origin.connection});
  reader.reset = has_offset ? std::nullopt : std::optional(Reader::Reset{});
}

void note_fetch(const Call& call, Partition& partition, std::int64_t offset) {
  Broker& broker = call.broker;
  const std::string& client = call.origin.client;
  Reader& reader = prepare_reader(broker, partition, client);
  Fetcher& fetcher = prepare_fetcher(call, partition, reader, offset);
  const bool carries_on = std::exchange(fetcher.position, offset) == offset;
  if (fetcher.claimant == 0 || reader.claims.empty() || (reader.fetching && !reader.reset)) return;
  // The fetch of a former owner says nothing about a new one that shares its name.
  const Claim& claim = reader.claims.back();
  const Group* group = broker.groups.find(claim.group);
  const Member* member = group == nullptr ? nullptr : group->member_on(client, fetcher.claimant);
  const Member* owner = group == nullptr ? nullptr : group->owner_of(partition.id);
  if (member != nullptr && owner != nullptr && member != owner && owner->client == client) return;
  reader.fetching = true;

  const auto reset = std::exchange(reader.reset, std::nullopt);
  if (!reset) return;
  const Reason policy = reset_policy(*reset, offset, partition.log.start());
  // A client that stays where it was has only looked up its lag, as Kafka Streams does.
  if (policy == Reason::none || (carries_on && !reset->out_of_range_at)) return;
  Event event = partition.about(call.event(EventKind::offset_reset, policy));
  attribute(broker, partition, event);
  event.first = reset->out_of_range_at.value_or(partition.log.start());
  event.offset = offset;
  if (reset->out_of_range_at) event.error = "OFFSET_OUT_OF_RANGE";
  broker.journal.add(std::move(event));
}

void note_out_of_range(const Call& call, Partition& partition, std::int64_t offset) {
  Reader& reader = prepare_reader(call.broker, partition, call.origin.client);
  if (prepare_fetcher(call, partition, reader, offset).claimant != 0)
    reader.reset = {.out_of_range_at = offset};
}

void record_delivery(const Call& call, Partition& partition, std::int64_t first,
                     std::int64_t last) {
  Event event = call.event(EventKind::delivered);
  partition.name_in(event);
  attribute(call.broker, partition, event);
  event.first = first;
  event.last = last;
  call.broker.journal.add(std::move(event));
  Reader* reader = find_reader(partition, call.origin.client);
  if (Fetcher* fetcher =
          reader == nullptr ? nullptr : find_fetcher(*reader, call.origin.connection))
    fetcher->position = last + 1;
}

}  // namespace mini_broker
