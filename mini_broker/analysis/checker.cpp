// Walks a history once, and hands each event to the checks that it concerns.
#include <unordered_set>

#include <fmt/format.h>
#include <mini_broker/report.hpp>

#include "mini_broker/analysis/findings.hpp"
#include "mini_broker/analysis/reading_checks.hpp"

namespace mini_broker {
namespace {

class Checker {
 public:
  Checker(const History& history, const std::string& group) : history_(history) {
    for (const Event& event : history.events) {
      if (event.kind == EventKind::append_unacknowledged) unacknowledged_.insert(event.cause);
    }
    for (const Event& event : history.events) {
      if (event.group.empty()) {
        on_log_event(event);
      } else if (group.empty() || event.group == group) {
        on_group_event(event);
      }
    }
  }

  Report report() && {
    const bool partial =
        history_.dropped > 0 || (!history_.events.empty() && history_.events.front().sequence > 1);
    for (auto& [id, partition] : partitions_) {
      for (auto& [group, reading] : partition.readings) {
        reading.check_progress();
        // Without its start, the history would show records as lost that were processed long ago.
        if (groups_[group].reports_work && !partial) reading.check_processed(false);
      }
    }
    for (const auto& [id, group] : groups_) check_rebalance(group);
    Report report = std::move(findings_).report(partial);
    if (partial) {  // The delivery may be among the missing events.
      std::erase_if(report.findings, [](const Finding& finding) {
        return finding.check == Check::commit_past_delivery;
      });
      report.verdicts[Check::commit_past_delivery] = Verdict::unknown;
    }
    return report;
  }

  std::vector<Finding> unprocessed(const std::string& group) && {
    for (auto& [id, partition] : partitions_) {
      if (!groups_[group].topics.contains(id.first)) continue;
      reading({.partition = id.second, .group = group, .topic = std::string(id.first)}, partition)
          .check_processed(true);
    }
    auto findings = std::move(findings_).report(false).findings;
    std::erase_if(findings,
                  [](const Finding& finding) { return finding.check != Check::lost_processing; });
    return findings;
  }

 private:
  struct PartitionState {
    LogRecords log;
    std::vector<const Event*> acknowledged;
    std::map<std::string, ReadingChecks> readings;
  };
  struct GroupProgress {
    int generation = 0;
    const Event* rebalancing_since = nullptr;
    bool reports_work = false;
    std::set<std::string_view> topics;
  };

  PartitionState& partition_of(const Event& event) {
    return partitions_[{event.topic, event.partition}];
  }

  ReadingChecks& reading(const Event& event, PartitionState& partition) {
    return partition.readings.try_emplace(event.group, findings_, partition.log, event)
        .first->second;
  }

  [[nodiscard]] const Event* numbered_event(std::int64_t sequence) const {
    const auto found = std::ranges::lower_bound(history_.events, sequence, {}, &Event::sequence);
    return found == history_.events.end() || found->sequence != sequence ? nullptr : &*found;
  }

  void on_log_event(const Event& event) {
    switch (event.kind) {
      case EventKind::appended:
        return on_appended(event);
      case EventKind::append_repeated:
        return findings_.add(Check::duplicate_append, event, {event.first, event.last},
                             fmt::format("stored a second time, by a retry of {}", event.client),
                             {numbered_event(event.cause), &event});
      case EventKind::truncated:
        return on_truncated(event);
      case EventKind::delivered:
        if (event.ambiguous) {
          std::int64_t& end = partition_of(event).log.unattributed_end;
          end = std::max(end, event.last + 1);
          findings_.doubt(Check::skipped_records);
        }
        return;
      case EventKind::transaction_began:
        return open_transactions_[event.client].clear();
      case EventKind::transaction_aborted:
        for (const Event* write : open_transactions_[event.client]) {
          partition_of(*write).log.records.remove({write->first, write->last});
        }
        [[fallthrough]];
      case EventKind::transaction_committed:
        open_transactions_.erase(event.client);
        return;
      case EventKind::compacted:
        return partition_of(event).log.records.remove({event.first, event.last});
      case EventKind::topic_deleted:
        for (auto& [id, partition] : partitions_) {
          if (id.first == event.topic) forget_from(partition, 0);
        }
        return;
      default:
        return;
    }
  }

  void on_appended(const Event& event) {
    PartitionState& partition = partition_of(event);
    partition.log.records.add({event.first, event.last});
    if (event.client.empty()) return;
    findings_.looked(Check::duplicate_append);
    if (const auto open = open_transactions_.find(event.client); open != open_transactions_.end()) {
      open->second.push_back(&event);
    }
    if (unacknowledged_.contains(event.sequence)) return;
    findings_.looked(Check::lost_write);
    partition.acknowledged.push_back(&event);
  }

  void on_truncated(const Event& event) {
    PartitionState& partition = partition_of(event);
    for (const Event* write : partition.acknowledged) {
      for (const Range& lost :
           partition.log.records.within({std::max(write->first, event.first), write->last})) {
        findings_.add(Check::lost_write, event, lost,
                      fmt::format("acknowledged to {} and then lost", write->client),
                      {write, &event});
        partition.log.records.remove(lost);
      }
    }
    forget_from(partition, event.first);
  }

  static void forget_from(PartitionState& partition, std::int64_t end) {
    partition.log.records.remove({end, std::numeric_limits<std::int64_t>::max() - 1});
    std::erase_if(partition.acknowledged,
                  [end](const Event* write) { return write->first >= end; });
    for (auto& [group, reading] : partition.readings) reading.on_truncated(end);
  }

  void on_group_event(const Event& event) {
    using enum EventKind;
    GroupProgress& group = groups_[event.group];
    if (event.kind == rebalance_started && group.rebalancing_since == nullptr)
      group.rebalancing_since = &event;
    if (event.kind == group_stable || event.kind == group_empty) {
      findings_.looked(Check::stuck_group);
      group.rebalancing_since = nullptr;
      group.generation = event.generation;
    }
    if (event.topic.empty() || event.kind == commit_refused) return;
    group.topics.insert(event.topic);
    ReadingChecks& checks = reading(event, partition_of(event));
    if (event.kind == delivered) checks.on_delivered(event, group.generation);
    if (event.kind == committed) checks.on_committed(event);
    if (event.kind == commit_lost || event.kind == offset_expired) checks.on_commit_gone(event);
    if (event.kind == offset_reset) checks.on_reset(event);
    if (event.kind == processing || event.kind == processed || event.kind == processing_abandoned) {
      group.reports_work = true;
      checks.on_work(event);
    }
  }

  void check_rebalance(const GroupProgress& group) {
    constexpr std::chrono::seconds too_long{10};
    const Event* start = group.rebalancing_since;
    if (start == nullptr) return;
    if (history_.taken_at - start->time < too_long) return findings_.doubt(Check::stuck_group);
    findings_.add(Check::stuck_group, *start,
                  fmt::format("a rebalance has gone on for over {} s", too_long.count()), {start});
  }

  const History& history_;
  Findings findings_;
  std::unordered_set<std::int64_t> unacknowledged_;
  std::map<std::pair<std::string_view, int>, PartitionState> partitions_;
  std::map<std::string_view, GroupProgress> groups_;
  std::map<std::string_view, std::vector<const Event*>> open_transactions_;
};

}  // namespace

Report check(const History& history, const std::string& group) {
  return Checker(history, group).report();
}

std::vector<Finding> unprocessed(const History& history, const std::string& group) {
  return Checker(history, group).unprocessed(group);
}

}  // namespace mini_broker
