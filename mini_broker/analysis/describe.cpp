#include <fmt/format.h>
#include <mini_broker/history.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

std::string actor(const Event& event, std::string_view otherwise) {
  if (event.client.empty()) return std::string(otherwise);
  return event.member.empty() ? event.client : event.member;
}

std::string remark(const std::string& text) {
  return text.empty() ? "" : fmt::format(" ({})", text);
}

std::string other_owner(const Event& event) {
  return event.owner.empty() ? "" : fmt::format(", which {} owns", event.owner);
}

std::string end_of_lock(const Event& event, const std::string& records) {
  const std::string who = actor(event, "a client");
  std::string what =
      event.reason == Reason::by_member
          ? fmt::format("{} released {}", who, records)
          : fmt::format("{} lost its lock on {}{}", who, records, remark(event.detail));
  if (event.kind == EventKind::released) return what;
  return fmt::format("{}, for good after {} deliveries", what, event.delivery_count);
}

std::string sentence(const Event& event) {
  using enum EventKind;
  using fmt::format;
  const std::string place = format("{}/{}", event.topic, event.partition);
  const std::string records = format("{} of {}", describe_records(event.first, event.last), place);
  switch (event.kind) {
    case topic_created:
      return format("topic {} created{}", event.topic, remark(event.detail));
    case topic_deleted:
      return format("topic {} deleted", event.topic);
    case appended:
      if (event.reason == Reason::restored) return format("{} came {}", records, event.detail);
      if (event.topic == "__consumer_offsets") return format("a coordinator appended {}", records);
      return format("{} appended {}", actor(event, "the test"), records);
    case append_unacknowledged:
      return format("{} never heard that {} got stored{}", event.client, records,
                    remark(event.error + event.detail));
    case append_repeated:
      return format("{} stored again what it had sent before, as {}", event.client, records);
    case delivered:
      if (event.delivery_count > 1)
        return format("{} was sent {} again, as delivery {}", actor(event, "a client"), records,
                      event.delivery_count);
      return format("{} was sent {}{}", actor(event, "a client"), records,
                    event.ambiguous ? " (several clients share this client.id)" : "");
    case committed:
      return format("{} committed offset {} on {}{}", actor(event, "the test"), event.offset, place,
                    other_owner(event));
    case commit_refused:
      return format("{} was refused its commit of offset {} on {}: {}", actor(event, "a client"),
                    event.offset, place, event.error);
    case commit_lost:
      return format("offset {} on {} was lost, leaving {}", event.last, place,
                    event.offset < 0 ? "none" : std::to_string(event.offset));
    case offset_expired:
      return format("offset {} on {} is gone{}", event.last, place, remark(event.detail));
    case offset_reset:
      return format("{} reset {} to {}, offset {} ({})", actor(event, "a client"), place,
                    event.detail, event.offset,
                    event.error.empty() ? "no committed offset"
                                        : format("offset {} is out of range", event.first));
    case acknowledged:
      return format("{} {} {}", actor(event, "a client"), event.detail, records);
    case lock_renewed:
      return format("{} renewed its lock on {}", actor(event, "a client"), records);
    case released:
    case delivery_limit_reached:
      return end_of_lock(event, records);
    case processing:
      return format("{} began on {}{}", actor(event, "the application"), records,
                    other_owner(event));
    case processed:
      return format("{} processed {}{}", actor(event, "the application"), records,
                    other_owner(event));
    case processing_abandoned:
      if (event.reason == Reason::after_crash)
        return format("{} finished {} only after its crash", actor(event, "a client"), records);
      return format("{} did not finish {}", actor(event, "the application"), records);
    case member_joined:
      return format("{} joined{}", event.member, remark(event.detail));
    case member_left:
      return event.reason == Reason::left
                 ? event.member + " left"
                 : format("{} is out{}", event.member, remark(event.detail));
    case rebalance_started:
      return format("rebalance started{}", remark(event.detail));
    case rebalance_phase:
      return "the state is " + event.detail;
    case group_stable:
      return format("generation {} is stable; {}", event.generation,
                    describe(event.assignment ? *event.assignment : Assignment{}));
    case group_empty:
      return "no members remain";
    case coordinator_moved:
      return event.node < 0 ? "no node can coordinate"
                            : format("coordinator moved to node {}", event.node);
    case leader_changed:
      return event.node < 0
                 ? format("{} has no leader", place)
                 : format("node {} leads {}, epoch {}", event.node, place, event.generation);
    case replicas_changed:
      return format("{} has {}", place, event.detail);
    case reassignment:
      return format("reassignment of {} {}", place, event.detail);
    case truncated:
      return format("an election cut {}", records);
    case trimmed:
      return format("{} deleted{}", records, remark(event.detail));
    case compacted:
      return format("compaction removed {}", records);
    case partitions_added:
      return format("topic {} grew{}", event.topic, remark(event.detail));
    case node_stopped:
      return format("node {} stopped", event.node);
    case node_started:
      return format("node {} started", event.node);
    case transaction_began:
      return format("{} began a transaction{}", actor(event, "a producer"), remark(event.detail));
    case transaction_committed:
      return format("the transaction of {} committed{}", actor(event, "a producer"),
                    remark(event.detail));
    case transaction_aborted:
      return format("the transaction of {} aborted{}", actor(event, "a producer"),
                    remark(event.detail));
    case rule_fired:
    case action:
      return format(">> {}", event.detail);
    case request_failed:
      return format("{} got {} for {} from node {}", actor(event, "a client"), event.error,
                    event.detail, event.node);
    case bad_request:
      return format("node {} closed a connection of {}: {}", event.node, actor(event, "a client"),
                    event.detail);
    case registry_call:
      return "the registry was called, " + event.detail;
    case permission_denied:
      return format("{} was refused {}: {}", actor(event, "a client"), event.api, event.detail);
    case noted:
      return event.error.empty() ? event.detail + " succeeded"
                                 : format("{} failed: {}", event.detail, event.error);
  }
  return {};
}

}  // namespace

std::string describe(const Event& event) {
  std::string line = sentence(event);
  if (!event.group.empty() && event.kind != EventKind::rule_fired) line = event.group + ": " + line;
  if (event.repeats > 0) line += fmt::format(" ({} times)", event.repeats + 1);
  return printable(line);
}

}  // namespace mini_broker
