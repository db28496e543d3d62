#include "mini_broker/model/event_names.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

constexpr std::string_view event_kind_names[] = {"topic_created",
                                                 "topic_deleted",
                                                 "appended",
                                                 "append_unacknowledged",
                                                 "append_repeated",
                                                 "delivered",
                                                 "committed",
                                                 "commit_refused",
                                                 "commit_lost",
                                                 "offset_expired",
                                                 "offset_reset",
                                                 "acknowledged",
                                                 "lock_renewed",
                                                 "released",
                                                 "delivery_limit_reached",
                                                 "processing",
                                                 "processed",
                                                 "processing_abandoned",
                                                 "member_joined",
                                                 "member_left",
                                                 "rebalance_started",
                                                 "rebalance_phase",
                                                 "group_stable",
                                                 "group_empty",
                                                 "coordinator_moved",
                                                 "leader_changed",
                                                 "replicas_changed",
                                                 "reassignment",
                                                 "truncated",
                                                 "trimmed",
                                                 "compacted",
                                                 "partitions_added",
                                                 "node_stopped",
                                                 "node_started",
                                                 "transaction_began",
                                                 "transaction_committed",
                                                 "transaction_aborted",
                                                 "rule_fired",
                                                 "action",
                                                 "request_failed",
                                                 "bad_request",
                                                 "registry_call",
                                                 "permission_denied",
                                                 "noted"};
static_assert(std::size(event_kind_names) == static_cast<std::size_t>(EventKind::noted) + 1);

struct ReasonText {
  std::string_view name;
  std::string_view words;
};

constexpr ReasonText reason_texts[] = {
    {"none", ""},
    {"restored", "from the data folder"},
    {"no_acks", "acks=0"},
    {"earliest", "earliest"},
    {"latest", "latest"},
    {"by_duration", "by_duration"},
    {"accepted", "accepted"},
    {"rejected", "rejected"},
    {"by_member", "released"},
    {"lock_timeout", "lock timed out"},
    {"session_closed", "session closed"},
    {"new_leader", "new leader"},
    {"after_crash", "after its crash"},
    {"played", "played by the broker"},
    {"left", "left"},
    {"replaced", "replaced by a new instance"},
    {"changed_instance", "joined again with another instance id"},
    {"removed_by_admin", "removed by an admin client"},
    {"forgotten", "unknown to the new coordinator"},
    {"evicted", "evicted"},
    {"session_timeout", "session timed out"},
    {"rejoin_timeout", "did not rejoin within the rebalance timeout"},
    {"sync_timeout", "did not sync within the rebalance timeout"},
    {"revoke_timeout", "did not revoke within the rebalance timeout"},
    {"expired", "expired"},
    {"topic_deleted", "topic deleted"},
    {"group_deleted", "group deleted"},
    {"withheld", "the partition is new"},
    {"deleted_by_client", "deleted by"},
    {"retention", "retention"},
    {"trim", "trim"},
    {"cancelled", "cancelled"},
};
static_assert(std::size(reason_texts) == static_cast<std::size_t>(Reason::cancelled) + 1);

}  // namespace

std::string_view name_of(EventKind kind) { return event_kind_names[static_cast<int>(kind)]; }

std::string_view name_of(Reason reason) { return reason_texts[static_cast<int>(reason)].name; }

EventKind event_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(event_kind_names, name);
  if (found == std::end(event_kind_names)) {
    refuse("no event is of the kind \"{}\"; the kinds are {}", printable(name),
           fmt::join(event_kind_names, ", "));
  }
  return static_cast<EventKind>(found - std::begin(event_kind_names));
}

std::string_view words_for(Reason reason) { return reason_texts[static_cast<int>(reason)].words; }

bool is_eviction(Reason reason) {
  return reason >= Reason::evicted && reason <= Reason::revoke_timeout;
}

std::string detail_of(const Event& event) {
  using enum EventKind;
  if (event.reason == Reason::deleted_by_client)
    return fmt::format("{} {}", words_for(event.reason), event.client);
  if (event.reason != Reason::none) return std::string(words_for(event.reason));
  switch (event.kind) {
    case committed:
    case commit_refused:
    case transaction_began:
    case transaction_committed:
    case transaction_aborted:
      return event.transactional_id;
    case request_failed:
      return std::string(event.api);
    case registry_call:
      return fmt::format(
          "{} {}: {}", event.extra->method, event.extra->path,
          event.extra->status == 0 ? "dropped" : std::to_string(event.extra->status));
    case replicas_changed:
      return fmt::format("replicas {}, in sync {}", event.extra->replicas, event.extra->in_sync);
    case reassignment:
      return fmt::format("to {}: {}", event.extra->replicas, to_string(*event.stage));
    case rule_fired:
      return fmt::format("rule {} at {}", event.extra->rule, to_string(event.extra->term));
    case action:
      return to_string(event.extra->term);
    default:
      return {};
  }
}

}  // namespace mini_broker
