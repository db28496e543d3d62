#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mini_broker/core/wire/call.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker {

// The session epochs with which a request asks for something.
constexpr int opening_epoch = 0;
constexpr int closing_epoch = -1;

constexpr std::size_t max_session_partitions = 10'000;

// What a node remembers of one member's fetches. It need not be a member of the group.
struct ShareSession {
  struct Key {
    int node = 0;
    std::string group;
    std::string member_id;

    auto operator<=>(const Key&) const = default;
  };

  struct Place {
    protocol::Uuid topic_id;
    std::int32_t partition = 0;

    auto operator<=>(const Place&) const = default;
  };

  ConnectionId connection = 0;
  // That of its next request.
  std::int32_t epoch = 1;
  // Those that last had records come last.
  std::vector<Place> places;
  // The next reply names these even if they have nothing: they are new, or had an error.
  std::set<Place> unreported;
};

class ShareSessions {
 public:
  explicit ShareSessions(Broker& broker) : broker_(broker) {}

  [[nodiscard]] ShareSession* find(const ShareSession::Key& key);
  // Takes the place of a session with that key, whose locks stay. Null if the node has too many.
  ShareSession* open(const ShareSession::Key& key, ConnectionId connection);
  // Kafka's answer to a later request of a session. Counts the request if it is in order.
  ErrorCode resume(const ShareSession::Key& key, std::int32_t epoch);
  // Releases the member's records on the session's partitions.
  void close(const ShareSession::Key& key);
  void connection_closed(ConnectionId connection);

 private:
  void erase(const ShareSession::Key& key);

  Broker& broker_;
  std::map<ShareSession::Key, ShareSession> sessions_;
  std::map<ConnectionId, std::set<ShareSession::Key>> by_connection_;
  std::map<int, std::int64_t> counts_by_node_;
};

}  // namespace mini_broker
