#include "mini_broker/analysis/trace/spans.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mini_broker/report.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

constexpr const char* unfinished_attribute = "mini_broker.unfinished";
constexpr const char* time_to_finding_attribute = "mini_broker.time_to_first_finding_ms";

// Faults that stay in force, each with the action that ends it.
constexpr std::pair<std::string_view, std::string_view> lasting_faults[] = {
    {"stop_node", "start_node"}, {"lag_replica", "catch_up"},
    {"hold", "release"},         {"stale_metadata", "fresh_metadata"},
    {"silence", "restore"},      {"crash", "restore"},
    {"cut_off", "restore"}};

// Actions that arrange the cluster and disturb nothing by themselves.
constexpr std::string_view arrangements[] = {"expect_members", "configure_topic"};

double in_milliseconds(std::chrono::microseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

void tag_with_place(Span& span, const std::string& group, const TopicPartition& partition) {
  if (!group.empty()) span.attributes["messaging.consumer.group.name"] = group;
  if (partition.topic.empty()) return;
  span.attributes["messaging.destination.name"] = partition.topic;
  span.attributes["messaging.destination.partition.id"] = std::to_string(partition.partition);
}

// A history that a program has put together may lack it.
const EventExtra& extra_of(const Event& event) {
  static const EventExtra none;
  return event.extra ? *event.extra : none;
}

// Whether the ending action says nothing that differs from the fault. `restore` names the client of
// a cut_off but not its node, and an action without arguments ends every fault of its kind.
bool ends_fault(const Term& ending, const Term& fault) {
  return std::ranges::all_of(ending.fields, [&](const auto& field) {
    const auto same = fault.fields.find(field.first);
    return same != fault.fields.end() && same->second == field.second;
  });
}

class SpanBuilder {
 public:
  SpanBuilder(const History& history, const TracedTest& test) : history_(history) {
    const bool whole = history.events.empty() || history.events.front().sequence == 1;
    Span root{.name = test.name.empty() ? "cluster" : test.name,
              .start = whole ? std::chrono::microseconds{} : history.events.front().time,
              .end = history.taken_at};
    if (!whole) root.attributes["mini_broker.partial"] = true;
    if (test.passed) root.attributes["test.case.result.status"] = verdict_text(*test.passed);
    if (test.passed == false) root.failure = "the test failed";
    spans_.push_back(std::move(root));
  }

  std::vector<Span> build() && {
    for (const Event& event : history_.events) on_event(event);
    add_findings(check(history_).findings);
    return std::move(spans_);
  }

 private:
  // A span whose children follow one another.
  struct Staged {
    std::size_t whole = 0;
    std::size_t stage = 0;
  };
  struct Fault {
    std::int64_t sequence = 0;
    std::size_t span = 0;
  };
  using Work = std::tuple<std::string_view, std::string_view, int, std::int64_t, std::string_view>;

  static std::string verdict_text(bool passed) { return passed ? "pass" : "fail"; }

  // Until it is closed, it lasts to the end of the history.
  std::size_t open(std::string name, const Event& event, std::size_t parent = 0) {
    Span span{std::move(name), event.time, history_.taken_at, parent};
    span.attributes[unfinished_attribute] = true;
    span.attributes["mini_broker.sequence"] = event.sequence;
    tag_with_place(span, event.group, {event.topic, event.partition});
    spans_.push_back(std::move(span));
    return spans_.size() - 1;
  }

  Span& close(std::size_t index, const Event& event) {
    Span& span = spans_[index];
    span.end = event.time;
    span.attributes.erase(unfinished_attribute);
    return span;
  }

  void next_stage(Staged& staged, std::string name, const Event& event) {
    if (staged.stage != 0) close(staged.stage, event);
    staged.stage = open(std::move(name), event, staged.whole);
  }

  Span& close(const Staged& staged, const Event& event) {
    if (staged.stage != 0) close(staged.stage, event);
    return close(staged.whole, event);
  }

  void on_event(const Event& event) {
    using enum EventKind;
    switch (event.kind) {
      case rebalance_started:
      case rebalance_phase:
      case group_stable:
      case group_empty:
        return on_rebalance(event);
      case reassignment:
        return on_reassignment(event);
      case rule_fired:
        return on_rule(event);
      case action:
        return on_action(event);
      case processing:
      case processed:
      case processing_abandoned:
        return on_work(event);
      case noted:
        return on_note(event);
      default:
        return;
    }
  }

  void on_rebalance(const Event& event) {
    const auto running = rebalances_.find(event.group);
    if (running == rebalances_.end()) {
      if (event.kind != EventKind::rebalance_started) return;
      const std::size_t span = open("rebalance " + event.group, event);
      spans_[span].attributes["mini_broker.cause"] = event.detail;
      rebalances_[event.group] = {span};
    } else if (event.kind == EventKind::rebalance_phase) {
      next_stage(running->second, event.detail, event);
    } else if (event.kind != EventKind::rebalance_started) {
      Span& span = close(running->second, event);
      span.attributes["mini_broker.generation"] = std::int64_t{event.generation};
      span.attributes["mini_broker.assignment"] =
          describe(event.assignment ? *event.assignment : Assignment{});
      rebalances_.erase(running);
    }
  }

  void on_reassignment(const Event& event) {
    const TopicPartition partition{event.topic, event.partition};
    const std::string stage =
        event.stage ? to_string(*event.stage) : std::string(name_of(event.reason));
    const bool ends = !event.stage || event.stage == Stage::completed;
    const auto running = reassignments_.find(partition);
    if (running != reassignments_.end() && (ends || event.stage == Stage::replicas_added)) {
      close(running->second, event).attributes["mini_broker.outcome"] = ends ? stage : "replaced";
      reassignments_.erase(running);
    }
    if (ends) return;
    Staged& staged = reassignments_[partition];
    if (staged.whole == 0) {
      staged.whole = open("reassign " + to_string(partition), event);
      spans_[staged.whole].attributes["mini_broker.replicas"] =
          fmt::format("{}", extra_of(event).replicas);
    }
    next_stage(staged, stage, event);
  }

  void on_rule(const Event& event) {
    const std::string name = fmt::format("rule {}", extra_of(event).rule);
    close(open(name, event), event).attributes["mini_broker.rule"] = event.detail;
  }

  void on_action(const Event& event) {
    const Term& action = extra_of(event).term;
    const std::string& name = action.name;
    if (std::ranges::count(arrangements, name) != 0) return;
    for (const auto& [fault, ending] : lasting_faults) {
      if (name == ending) return end_faults(action, event);
    }
    const std::size_t span = open(fmt::format("fault {}", name), event);
    spans_[span].attributes["mini_broker.action"] = event.detail;
    faults_.push_back({event.sequence, span});
    for (const auto& [fault, ending] : lasting_faults) {
      if (name != fault) continue;
      in_force_[ending].emplace_back(&action, span);
      return;
    }
    close(span, event);
  }

  void end_faults(const Term& ending, const Event& event) {
    std::erase_if(in_force_[ending.name], [&](const auto& fault) {
      if (!ends_fault(ending, *fault.first)) return false;
      close(fault.second, event);
      return true;
    });
  }

  std::size_t open_work(const Event& event) {
    const std::size_t index = open("process " + event.topic, event);
    Span& span = spans_[index];
    span.kind = Span::Kind::consumer;
    span.attributes["messaging.system"] = std::string("kafka");
    span.attributes["messaging.operation.name"] = std::string("process");
    span.attributes["messaging.operation.type"] = std::string("process");
    span.attributes["messaging.kafka.offset"] = event.first;
    if (!event.client.empty()) span.attributes["messaging.client.id"] = event.client;
    return index;
  }

  void on_work(const Event& event) {
    const Work work{event.group, event.topic, event.partition, event.first, event.client};
    if (event.kind == EventKind::processing) {
      working_.emplace(work, open_work(event));
      return;
    }
    const auto begun = working_.lower_bound(work);
    const bool was_begun = begun != working_.end() && begun->first == work;
    Span& span = close(was_begun ? begun->second : open_work(event), event);
    if (was_begun) working_.erase(begun);
    if (event.kind == EventKind::processed) return;
    span.failure = "the application did not finish the record";
    span.attributes["error.type"] = std::string("abandoned");
  }

  void on_note(const Event& event) {
    Span& span = close(open(event.detail, event), event);
    span.failure = event.error;
    if (!event.note) return;
    span.start -= event.note->duration;
    span.attributes.insert(event.note->attributes.begin(), event.note->attributes.end());
    spans_.front().start = std::min(spans_.front().start, span.start);
  }

  // A finding dates from the last event that it cites, which is when it could first be known.
  void add_findings(const std::vector<Finding>& findings) {
    spans_.front().attributes["mini_broker.findings"] = std::int64_t{std::ssize(findings)};
    std::map<std::int64_t, const Finding*> by_sequence;
    for (const Finding& finding : findings) {
      if (finding.events.empty()) continue;
      by_sequence.emplace(finding.events.back().sequence, &finding);
      Span span{fmt::format("finding {}", name_of(finding.check)), finding.events.front().time,
                finding.events.back().time};
      span.failure = finding.message;
      tag_with_place(span, finding.group, finding.partition);
      spans_.push_back(std::move(span));
    }
    std::optional<Span> first;
    const Finding* first_finding = nullptr;
    for (const Fault& fault : faults_) {
      const auto next = by_sequence.upper_bound(fault.sequence);
      if (next == by_sequence.end()) break;
      Span& span = spans_[fault.span];
      const auto found_at = next->second->events.back().time;
      span.attributes[time_to_finding_attribute] = in_milliseconds(found_at - span.start);
      if (first && next->second != first_finding) continue;
      first_finding = next->second;
      first = Span{.name = "fault to first finding",
                   .start = span.start,
                   .end = found_at,
                   .attributes = {{"mini_broker.action", span.attributes["mini_broker.action"]},
                                  {"mini_broker.finding", first_finding->message}}};
    }
    if (!first) return;
    spans_.front().attributes[time_to_finding_attribute] =
        in_milliseconds(first->end - first->start);
    spans_.push_back(std::move(*first));
  }

  const History& history_;
  std::vector<Span> spans_;
  std::map<std::string_view, Staged> rebalances_;
  std::map<TopicPartition, Staged> reassignments_;
  std::multimap<Work, std::size_t> working_;
  std::vector<Fault> faults_;
  // With their spans, by the action that ends them.
  std::map<std::string_view, std::vector<std::pair<const Term*, std::size_t>>> in_force_;
};

}  // namespace

std::vector<Span> spans_of(const History& history, const TracedTest& test) {
  return SpanBuilder(history, test).build();
}

}  // namespace mini_broker
