#include "mini_broker/core/share/sessions.hpp"

#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {

ShareSession* ShareSessions::find(const ShareSession::Key& key) {
  const auto found = sessions_.find(key);
  return found == sessions_.end() ? nullptr : &found->second;
}

void ShareSessions::erase(const ShareSession::Key& key) {
  const auto gone = sessions_.extract(key);
  if (!gone) return;
  --counts_by_node_[key.node];
  const auto keys = by_connection_.find(gone.mapped().connection);
  if (keys != by_connection_.end()) keys->second.erase(key);
}

ShareSession* ShareSessions::open(const ShareSession::Key& key, ConnectionId connection) {
  erase(key);
  std::int64_t& count = counts_by_node_[key.node];
  if (count >= broker_.config.number("group.share.max.share.sessions")) return nullptr;
  ++count;
  by_connection_[connection].insert(key);
  return &(sessions_[key] = {.connection = connection});
}

ErrorCode ShareSessions::resume(const ShareSession::Key& key, std::int32_t epoch) {
  ShareSession* session = find(key);
  if (session == nullptr) return ErrorCode::share_session_not_found;
  if (epoch == closing_epoch) return ErrorCode::none;
  if (epoch != session->epoch) return ErrorCode::invalid_share_session_epoch;
  session->epoch = epoch == INT32_MAX ? 1 : epoch + 1;
  return ErrorCode::none;
}

void ShareSessions::close(const ShareSession::Key& key) {
  ShareSession* session = find(key);
  if (session == nullptr) return;
  const std::vector<ShareSession::Place> places = std::move(session->places);
  erase(key);
  ShareProtocol* share = ShareProtocol::of(broker_.groups.find(key.group));
  if (share == nullptr) return;
  for (const auto& [topic_id, number] : places) {
    const Partition* partition = broker_.topics.locate({}, topic_id, true, number).partition;
    SharePartition* shared = partition == nullptr ? nullptr : share->find(partition->id);
    if (shared == nullptr || !shared->is_loaded_on(key.node)) continue;
    shared->release([&](const RecordLock& lock) { return lock.member_id == key.member_id; },
                    Reason::session_closed);
  }
}

void ShareSessions::connection_closed(ConnectionId connection) {
  const auto keys = by_connection_.extract(connection);
  if (!keys) return;
  for (const ShareSession::Key& key : keys.mapped()) {
    close(key);
    // A node keeps nothing in memory for a group that has no session on it.
    const auto other = sessions_.lower_bound({key.node, key.group, {}});
    if (other != sessions_.end() && other->first.node == key.node &&
        other->first.group == key.group) {
      continue;
    }
    ShareProtocol* share = ShareProtocol::of(broker_.groups.find(key.group));
    if (share == nullptr) continue;
    for (auto& [id, shared] : share->partitions()) {
      if (shared.is_loaded_on(key.node)) shared.unload(Reason::session_closed);
    }
  }
}

}  // namespace mini_broker
