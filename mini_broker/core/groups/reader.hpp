#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/event.hpp>

// A Fetch names no group. These tie it to one by the client's name and what that client has owned.
namespace mini_broker {

class Broker;
struct Moment;
struct Partition;

// What is known of one client's reading of one partition.
struct Reader {
  struct Claim {
    std::string group;
    std::uint64_t connection = 0;  // To the coordinator.
  };
  // The client has no valid position, and will ask where the log starts or ends.
  struct Adrift {
    std::optional<std::int64_t> out_of_range_at;
    std::optional<std::int64_t> told_earliest;
    std::optional<std::int64_t> told_latest;
  };

  std::vector<Claim> claims;
  std::optional<Adrift> adrift;
  // It has fetched since it was last assigned the partition.
  bool fetching = false;
};

// The client owns the partition in this group, or asked for the group's offset.
Reader& claim_partition(Broker& broker, Partition& partition, const std::string& client,
                        const std::string& group, std::uint64_t connection);
Reader* find_reader(Partition& partition, const std::string& client);

// The groups that the client may be reading the partition for. More than one is ambiguous.
std::vector<std::string> reading_groups(Broker& broker, Partition& partition,
                                        const std::string& client);
// An event with the partition, the client, and its group and member as far as they are known.
Event reader_event(Broker& broker, EventKind kind, Partition& partition, const std::string& client);
// Fills in the groups and member of a moment from its client and targets.
void attribute_reader(Broker& broker, Moment& moment);

// A Fetch at a valid offset arrived. Records the reset that led to it, if there was one.
void note_fetch(Broker& broker, Partition& partition, const std::string& client,
                std::int64_t offset);

}  // namespace mini_broker
