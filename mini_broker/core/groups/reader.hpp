#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A Fetch names no group. A consumer claims a partition for its group when it is assigned it or
// asks for its offset, and each claim accounts for one fetching connection of the same client name.
// What any further connection of that name is sent is ambiguous.
namespace mini_broker {

class Broker;
class Call;
struct Member;
struct Moment;
struct Partition;

// What is known of the reading of one partition by the clients of one name.
struct Reader {
  struct Claim {
    std::string group;
    // The consumer that made it, by its connection to the coordinator.
    std::uint64_t claimant = 0;
  };
  struct Fetcher {
    std::uint64_t connection = 0;
    int node = 0;
    // Of the claim that accounts for it, or 0.
    std::uint64_t claimant = 0;
    // Where it goes on unless it seeks.
    std::int64_t position = -1;
    // It was reading before a member was assigned the partition, so it is not that member.
    bool came_first = false;
  };
  // The client has no valid position, and will ask where the log starts or ends.
  struct Reset {
    std::optional<std::int64_t> out_of_range_at;
    std::optional<std::int64_t> told_earliest;
    std::optional<std::int64_t> told_latest;
  };

  std::vector<Claim> claims;
  std::vector<Fetcher> fetchers;
  std::optional<Reset> reset;
  // The latest claimant has fetched since it was assigned the partition.
  bool fetching = false;
};

Reader* find_reader(Partition& partition, const std::string& client);
// The groups that clients of this name may be reading the partition for.
std::vector<std::string> reading_groups(Broker& broker, Partition& partition,
                                        const std::string& client);
// Whether several consumers of this name are still connected that have read the partition.
bool has_several_readers(Broker& broker, Partition& partition, const std::string& client);
// Fills in the groups and member of a moment from its connection and targets.
void attribute_reader(Broker& broker, Moment& moment);

void note_assignment(Broker& broker, Partition& partition, const std::string& group,
                     const Member& member);
void note_offset_fetch(const Call& call, Partition& partition, const std::string& group,
                       bool has_offset);
// A Fetch at a valid offset arrived. Records the reset that led to it, if there was one.
void note_fetch(const Call& call, Partition& partition, std::int64_t offset);
void note_out_of_range(const Call& call, Partition& partition, std::int64_t offset);
void record_delivery(const Call& call, Partition& partition, std::int64_t first, std::int64_t last);

}  // namespace mini_broker
