// Walks a history once, and hands each event to the checks that it concerns.
#include <algorithm>
#include <optional>
#include <unordered_set>

#include <fmt/format.h>
#include <mini_broker/report.hpp>

#include "mini_broker/analysis/findings.hpp"
#include "mini_broker/analysis/reading_checks.hpp"
#include "mini_broker/analysis/share_checks.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

bool is_partial(const History& history) {
  return history.dropped > 0 || (!history.events.empty() && history.events.front().sequence > 1);
}

[[noreturn]] void cannot_tell(const std::string& question, const std::string& why) {
  throw CheckFailed(printable(fmt::format("cannot tell {}: {}", question, why)));
}

// Throws unless the history is whole, and has the group and the topics.
void require_evidence(const History& history, const std::string& question, const std::string& group,
                      const std::vector<std::string>& topics) {
  if (is_partial(history)) cannot_tell(question, "the history lacks its oldest events");
  const auto has = [&](const std::string& name, const std::string Event::*field) {
    return !name.empty() && std::ranges::find(history.events, name, field) != history.events.end();
  };
  if (!has(group, &Event::group)) cannot_tell(question, "the history has no such group");
  for (const std::string& topic : topics) {
    if (!has(topic, &Event::topic)) cannot_tell(question, "the history has no topic " + topic);
  }
}

class Checker {
 public:
  Checker(const History& history, const std::string& group) : history_(history), group_(group) {
    for (const Event& event : history.events) look_ahead(event);
    for (const Event& event : history.events) {
      if (event.group.empty()) {
        on_log_event(event);
      } else if (group.empty() || event.group == group) {
        on_group_event(event);
      }
    }
  }

  Report report() && {
    bool ambiguous = false;
    for (auto& [id, partition] : partitions_) {
      partition.each_reading([](const auto&, auto& reading) { reading.check_progress(); });
      check_committed_work(partition);
      check_names_of_work(partition);
      if (partition.log.unattributed.empty()) continue;
      if (!group_.empty() && !groups_[group_].topics.contains(id.first)) continue;
      ambiguous = true;
      for (const Check check :
           {Check::skipped_records, Check::commit_past_delivery, Check::offset_reset})
        findings_.doubt(check);
    }
    for (const auto& [id, group] : groups_) check_rebalance(group);
    // What producers did right says nothing for a group that did nothing, or is misspelt.
    if (!group_.empty() && !findings_.looked_at_a_group()) {
      findings_.doubt(Check::lost_write);
      findings_.doubt(Check::duplicate_append);
    }
    const bool partial = is_partial(history_);
    Report report = std::move(findings_).report(partial);
    report.ambiguous = ambiguous;
    if (partial) {  // The delivery may be among the missing events.
      std::erase_if(report.findings, [](const Finding& finding) {
        return finding.check == Check::commit_past_delivery;
      });
      report.verdicts[Check::commit_past_delivery] = Verdict::unknown;
    }
    return report;
  }

  [[nodiscard]] bool reads_a_topic() { return !groups_[group_].topics.empty(); }

  // Nothing if it cannot tell.
  std::optional<std::vector<Finding>> unprocessed(const std::vector<std::string>& topics) && {
    const auto counts = [&](std::string_view topic) {
      return topics.empty() ? groups_[group_].topics.contains(topic)
                            : std::ranges::count(topics, topic) != 0;
    };
    // No consumer owes a record whose transaction is still open.
    for (const auto& [id, writes] : open_transactions_) {
      for (const Event* write : writes) {
        PartitionState& partition = partition_of(*write);
        if (write->sequence > partition.deleted_at)
          partition.log.records.remove({write->first, write->last});
      }
    }
    for (auto& [id, partition] : partitions_) {
      if (!counts(id.first)) continue;
      const Event about{.partition = id.second, .group = group_, .topic = std::string(id.first)};
      if (groups_[group_].shares) {
        checks_in(partition.sharings, about, partition).check_processed(true);
      } else {
        reading(about, partition).check_processed(true);
      }
    }
    const bool unsure = findings_.doubts(Check::lost_processing);
    auto findings = std::move(findings_).report(false).findings;
    std::erase_if(findings, [&](const Finding& finding) {
      return finding.check != Check::lost_processing || !counts(finding.partition.topic);
    });
    if (unsure && findings.empty()) return std::nullopt;
    return findings;
  }

 private:
  struct PartitionState {
    LogRecords log;
    std::vector<const Event*> acknowledged;
    std::vector<const Event*> trims;
    std::int64_t deleted_at = 0;
    // The first report of work under each group name.
    std::map<std::string_view, const Event*> first_work;
    bool read_outside_groups = false;
    std::map<std::string, ReadingChecks> readings;
    std::map<std::string, ShareChecks> sharings;

    void each_reading(const auto& visit) {
      for (auto& [group, reading] : readings) visit(group, reading);
      for (auto& [group, sharing] : sharings) visit(group, sharing);
    }
  };
  struct GroupProgress {
    int generation = 0;
    const Event* rebalancing_since = nullptr;
    bool reports_work = false;
    bool shares = false;
    // The broker knows it, and not only from the application's word.
    bool exists = false;
    // Those that it has read or subscribed to, each with the sequence number at which it began.
    std::map<std::string_view, std::int64_t> topics;
  };

  PartitionState& partition_of(const Event& event) {
    return partitions_[{event.topic, event.partition}];
  }

  ReadingChecks& reading(const Event& event, PartitionState& partition) {
    return checks_in(partition.readings, event, partition);
  }

  template <class Checks>
  Checks& checks_in(std::map<std::string, Checks>& by_group, const Event& event,
                    PartitionState& partition) {
    if (const auto known = by_group.find(event.group); known != by_group.end())
      return known->second;
    const auto& topics = groups_[event.group].topics;
    const auto since = topics.find(event.topic);
    std::int64_t log_start = 0;
    for (const Event* trim : partition.trims) {
      if (since == topics.end() || trim->sequence < since->second) log_start = trim->last + 1;
    }
    return by_group.try_emplace(event.group, findings_, partition.log, event, log_start)
        .first->second;
  }

  // Some events are judged by what comes after them.
  void look_ahead(const Event& event) {
    using enum EventKind;
    if (is_of_share_group(event)) groups_[event.group].shares = true;
    if (event.kind == append_unacknowledged) unacknowledged_.insert(event.cause);
    if (event.kind == delivered && event.ambiguous)
      partition_of(event).log.unattributed.add({event.first, event.last});
    if (event.kind == delivered && event.group.empty())
      partition_of(event).read_outside_groups = true;
    if (event.kind == processing || event.kind == processed || event.kind == processing_abandoned) {
      groups_[event.group].reports_work = true;
      partition_of(event).first_work.try_emplace(event.group, &event);
    } else if (!event.group.empty()) {
      groups_[event.group].exists = true;
    }
    if (event.transactional_id.empty()) return;
    if (event.kind == appended) open_transactions_[event.transactional_id].push_back(&event);
    if (event.kind == transaction_aborted) {
      for (const Event* write : open_transactions_[event.transactional_id])
        aborted_.insert(write->sequence);
    }
    if (event.kind == transaction_aborted || event.kind == transaction_committed)
      open_transactions_.erase(event.transactional_id);
  }

  [[nodiscard]] const Event* numbered_event(std::int64_t sequence) const {
    const auto found = std::ranges::lower_bound(history_.events, sequence, {}, &Event::sequence);
    return found == history_.events.end() || found->sequence != sequence ? nullptr : &*found;
  }

  void on_log_event(const Event& event) {
    switch (event.kind) {
      case EventKind::action:
        return findings_.note_action(event);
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
        }
        return;
      case EventKind::trimmed:
        partition_of(event).log.start = event.last + 1;
        return partition_of(event).trims.push_back(&event);
      case EventKind::compacted: {
        LogRecords& log = partition_of(event).log;
        for (const Range& gone : log.records.within({event.first, event.last}))
          log.compacted.add(gone);
        return log.records.remove({event.first, event.last});
      }
      case EventKind::topic_deleted:
        return on_topic_deleted(event);
      default:
        return;
    }
  }

  void on_appended(const Event& event) {
    PartitionState& partition = partition_of(event);
    LogRecords& log = partition.log;
    (aborted_.contains(event.sequence) ? log.aborted : log.records).add({event.first, event.last});
    if (event.client.empty()) return;
    findings_.looked(Check::duplicate_append);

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

  void on_topic_deleted(const Event& event) {
    for (auto entry = partitions_.lower_bound({event.topic, 0});
         entry != partitions_.end() && entry->first.first == event.topic; ++entry) {
      PartitionState& partition = entry->second;
      // A group whose deliveries were all ambiguous may yet report on them.
      if (partition.log.unattributed_end > 0) {
        for (const std::string_view id : groups_by_topic_[event.topic]) {
          reading(
              {.partition = entry->first.second, .group = std::string(id), .topic = event.topic},
              partition);
        }
      }
      check_committed_work(partition);
      forget_from(partition, 0);
      partition.trims.clear();
      partition.log.start = 0;
      partition.deleted_at = event.sequence;
      for (auto& [group, reading] : partition.readings) reading.on_topic_deleted();
    }
  }

  void check_committed_work(PartitionState& partition) {
    // Without its start, the history would show records as lost that were processed long ago.
    if (is_partial(history_)) return;
    partition.each_reading([&](const std::string& group, auto& reading) {
      if (groups_[group].reports_work) reading.check_processed(false);
    });
  }

  // A misspelt name would leave the group that did the work unjudged. A reader with no group may
  // go by any name.
  void check_names_of_work(PartitionState& partition) {
    if (is_partial(history_) || partition.read_outside_groups) return;
    for (const auto& [name, word] : partition.first_work) {
      if (groups_[word->group].exists) continue;
      partition.each_reading([&, word = word](const std::string& group, auto& reading) {
        if (!groups_[group].reports_work) reading.check_misnamed_work(*word);
      });
      return;
    }
  }

  static void forget_from(PartitionState& partition, std::int64_t end) {
    partition.log.records.remove({end, no_end});
    partition.log.compacted.remove({end, no_end});
    partition.log.aborted.remove({end, no_end});

    std::erase_if(partition.acknowledged,
                  [end](const Event* write) { return write->first >= end; });
    partition.each_reading([end](const auto&, auto& reading) { reading.on_truncated(end); });
    partition.log.unattributed_end = std::min(partition.log.unattributed_end, end);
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
    const auto note_topic = [&](std::string_view topic) {
      if (group.topics.try_emplace(topic, event.sequence).second)
        groups_by_topic_[topic].push_back(event.group);
    };
    if (event.extra) {
      for (const std::string& topic : event.extra->topics) note_topic(topic);
    }
    if (event.topic.empty() || event.kind == commit_refused) return;
    note_topic(event.topic);
    if (group.shares) {
      PartitionState& partition = partition_of(event);
      return checks_in(partition.sharings, event, partition).on_event(event);
    }
    ReadingChecks& checks = reading(event, partition_of(event));
    if (event.kind == delivered) checks.on_delivered(event, group.generation);
    if (event.kind == committed) checks.on_committed(event);
    if (event.kind == commit_lost || event.kind == offset_expired) checks.on_commit_gone(event);
    if (event.kind == offset_reset) checks.on_reset(event);
    if (event.kind == processing || event.kind == processed || event.kind == processing_abandoned)
      checks.on_work(event);
  }

  void check_rebalance(const GroupProgress& group) {
    // In virtual time a rebalance may sit out a session, or the stock rebalance timeout.
    const std::chrono::seconds too_long{history_.is_virtual ? 360 : 10};
    const Event* start = group.rebalancing_since;
    if (start == nullptr) return;
    if (history_.debug || history_.taken_at - start->time < too_long)
      return findings_.doubt(Check::stuck_group);
    findings_.add(Check::stuck_group, *start,
                  fmt::format("a rebalance has gone on for over {} s", too_long.count()), {start});
  }

  const History& history_;
  const std::string& group_;
  Findings findings_;
  // Appends, by their sequence numbers.
  std::unordered_set<std::int64_t> unacknowledged_;
  std::unordered_set<std::int64_t> aborted_;
  std::map<std::pair<std::string_view, int>, PartitionState> partitions_;
  std::map<std::string, GroupProgress, std::less<>> groups_;
  std::map<std::string_view, std::vector<std::string_view>> groups_by_topic_;
  // The appends of each, by transactional id.
  std::map<std::string_view, std::vector<const Event*>> open_transactions_;
};

}  // namespace

Report check(const History& history, const std::string& group) {
  return Checker(history, group).report();
}

std::vector<Finding> unprocessed(const History& history, const std::string& group,
                                 const std::vector<std::string>& topics) {
  const std::string question = fmt::format("what group {} has not processed", group);
  require_evidence(history, question, group, topics);
  Checker checker(history, group);
  if (topics.empty() && !checker.reads_a_topic()) cannot_tell(question, "it has read no topic");
  auto findings = std::move(checker).unprocessed(topics);
  if (!findings)
    cannot_tell(question,
                "records are gone that it may have been sent; give each client its own client.id");
  return std::move(*findings);
}

int deliveries(const History& history, const std::string& group, const TopicPartition& partition,
               Record record) {
  const std::string question = fmt::format("how often group {} was sent record {} of {}", group,
                                           record.offset, to_string(partition));
  require_evidence(history, question, group, {partition.topic});
  if (std::ranges::none_of(history.events, [&](const Event& event) {
        return event.partition == partition.partition && event.topic == partition.topic;
      }))
    cannot_tell(question, "nothing has happened on that partition");
  int count = 0;
  const Event* ambiguous = nullptr;
  for (const Event& event : history.events) {
    if (event.topic != partition.topic) continue;
    if (event.kind == EventKind::topic_created) {
      count = 0;
      ambiguous = nullptr;
    } else if (event.kind == EventKind::delivered && event.partition == partition.partition &&
               event.first <= record.offset && record.offset <= event.last) {
      if (event.ambiguous) ambiguous = &event;
      if (event.group == group) ++count;
    }
  }
  if (ambiguous != nullptr)
    cannot_tell(question,
                fmt::format("several clients are called \"{}\"; give each its own client.id",
                            ambiguous->client));
  return count;
}

}  // namespace mini_broker
