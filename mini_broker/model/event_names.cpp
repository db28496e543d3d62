#include <mini_broker/event.hpp>

namespace mini_broker {

std::string_view name_of(EventKind kind) {
  switch (kind) {
    case EventKind::topic_created:
      return "topic_created";
    case EventKind::topic_deleted:
      return "topic_deleted";
    case EventKind::appended:
      return "appended";
    case EventKind::append_unacknowledged:
      return "append_unacknowledged";
    case EventKind::append_repeated:
      return "append_repeated";
    case EventKind::delivered:
      return "delivered";
    case EventKind::committed:
      return "committed";
    case EventKind::commit_refused:
      return "commit_refused";
    case EventKind::commit_lost:
      return "commit_lost";
    case EventKind::offset_expired:
      return "offset_expired";
    case EventKind::offset_reset:
      return "offset_reset";
    case EventKind::processing:
      return "processing";
    case EventKind::processed:
      return "processed";
    case EventKind::processing_abandoned:
      return "processing_abandoned";
    case EventKind::member_joined:
      return "member_joined";
    case EventKind::member_left:
      return "member_left";
    case EventKind::rebalance_started:
      return "rebalance_started";
    case EventKind::rebalance_phase:
      return "rebalance_phase";
    case EventKind::group_stable:
      return "group_stable";
    case EventKind::group_empty:
      return "group_empty";
    case EventKind::coordinator_moved:
      return "coordinator_moved";
    case EventKind::leader_changed:
      return "leader_changed";
    case EventKind::replicas_changed:
      return "replicas_changed";
    case EventKind::reassignment:
      return "reassignment";
    case EventKind::truncated:
      return "truncated";
    case EventKind::compacted:
      return "compacted";
    case EventKind::trimmed:
      return "trimmed";
    case EventKind::partitions_added:
      return "partitions_added";
    case EventKind::node_stopped:
      return "node_stopped";
    case EventKind::node_started:
      return "node_started";
    case EventKind::transaction_began:
      return "transaction_began";
    case EventKind::transaction_committed:
      return "transaction_committed";
    case EventKind::transaction_aborted:
      return "transaction_aborted";
    case EventKind::rule_fired:
      return "rule_fired";
    case EventKind::action:
      return "action";
    case EventKind::request_failed:
      return "request_failed";
    case EventKind::bad_request:
      return "bad_request";
    case EventKind::noted:
      return "noted";
  }
  return {};
}

}  // namespace mini_broker
