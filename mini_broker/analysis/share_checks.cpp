#include "mini_broker/analysis/share_checks.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace mini_broker {

bool is_of_share_group(const Event& event) {
  return event.delivery_count > 0 || event.kind == EventKind::acknowledged ||
         event.kind == EventKind::released ||
         (event.kind == EventKind::offset_reset && event.api == "ShareFetch");
}

void ShareChecks::on_event(const Event& event) {
  const Range records{event.first, event.last};
  switch (event.kind) {
    case EventKind::delivered:
      findings_.looked(Check::skipped_records);
      findings_.looked(Check::offset_reset);
      sent_.add(records);
      last_delivery_ = &event;
      return;
    case EventKind::acknowledged:
      answered_.add(records);
      if (event.reason == Reason::accepted) on_accepted(event);
      return;
    case EventKind::released:
    case EventKind::delivery_limit_reached:
      return on_lock_ended(event);
    case EventKind::committed:
      for (const Range& passed : sent_.gaps({0, last_covered_by(event.offset)}))
        excused_.add(passed);
      return;
    case EventKind::offset_reset:
      return on_reset(event);
    case EventKind::processed:
      return on_processed(event);
    case EventKind::processing_abandoned:
      if (event.reason == Reason::after_crash) done_after_crash_.add(records);
      return;
    default:
      return;
  }
}

void ShareChecks::on_accepted(const Event& event) {
  for (const Range& stored : log_.records.within({event.first, event.last})) {
    for (const Range& done : done_after_crash_.within(stored)) {
      findings_.looked(Check::lost_processing);
      excused_.add(done);
    }
    for (const Range& due : done_after_crash_.gaps(stored)) accepted_.emplace_back(due, &event);
  }
}

void ShareChecks::on_reset(const Event& event) {
  findings_.looked(Check::offset_reset);
  const Range passed{event.first, event.offset - 1};
  // The group was told to leave older records out.
  if (event.reason == Reason::by_duration) return excused_.add(passed);
  if (!event.error.empty()) {
    findings_.add(Check::offset_reset, about_,
                  fmt::format("it lost its place on {}/{} and reset to earliest", event.topic,
                              event.partition),
                  {&event});
  }
  for (const Range& due : excused_.gaps(passed)) {
    for (const Range& unsent : sent_.gaps(due)) {
      for (const Range& skipped : log_.records.within(unsent)) {
        findings_.add(Check::skipped_records, about_, skipped,
                      event.error.empty() ? "skipped, since share.auto.offset.reset is latest"
                                          : "deleted before the group got there",
                      {&event});
      }
    }
  }
}

void ShareChecks::on_lock_ended(const Event& event) {
  const Range records{event.first, event.last};
  last_release_ = &event;
  if (event.reason == Reason::by_member) answered_.add(records);
  if (event.reason != Reason::lock_timeout) return;
  for (std::size_t times = timed_out_.size() - 1; times > 0; --times) {
    for (const Range& again : timed_out_[times - 1].within(records)) timed_out_[times].add(again);
  }
  timed_out_.front().add(records);
}

void ShareChecks::on_processed(const Event& event) {
  const Range record{event.first, event.first};
  findings_.looked(Check::duplicate_processing);
  const bool is_aborted = log_.aborted.has(event.first);
  if (!is_aborted && !processed_.has(event.first)) return processed_.add(record);
  if (late_.has(event.first)) return findings_.doubt(Check::duplicate_processing);
  findings_.add(Check::duplicate_processing, about_, record,
                is_aborted
                    ? "aborted and yet processed; set share.isolation.level to read_committed"
                    : "processed more than once",
                {last_release_, last_delivery_, &event});
}

// The group's state outlasts the cut, so what it has accepted there no longer says anything.
void ShareChecks::on_truncated(std::int64_t end) {
  for (const Range& lost : sent_.within({end, no_end})) late_.add(lost);
  for (Ranges* offsets : {&excused_, &sent_, &processed_, &done_after_crash_, &answered_})
    offsets->remove({end, no_end});
  for (Ranges& offsets : timed_out_) offsets.remove({end, no_end});
  for (auto& [records, event] : accepted_) records.last = std::min(records.last, end - 1);
}

void ShareChecks::check_progress() {
  for (const Range& slow : timed_out_.back().within({0, no_end})) {
    for (const Range& stuck : answered_.gaps(slow)) {
      findings_.add(Check::stuck_group, about_, stuck,
                    fmt::format("locked until the timeout {} times, and never acknowledged",
                                timed_out_.size()),
                    {last_delivery_, last_release_});
    }
  }
}

void ShareChecks::check_processed(bool to_log_end) {
  if (!to_log_end && accepted_.empty()) return;
  findings_.looked(Check::lost_processing);
  if (to_log_end) {
    for (const Range& stored : log_.records.within({0, no_end})) {
      for (const Range& due : excused_.gaps(stored)) {
        for (const Range& lost : processed_.gaps(due))
          findings_.add(Check::lost_processing, about_, lost, "never processed", {last_release_});
      }
    }
    return;
  }
  for (const auto& [records, event] : accepted_) {
    for (const Range& lost : processed_.gaps(records)) {
      if (!late_.within(lost).empty()) {
        findings_.doubt(Check::lost_processing);
      } else {
        findings_.add(Check::lost_processing, about_, lost, "accepted but never processed",
                      {event});
      }
    }
  }
}

void ShareChecks::check_misnamed_work(const Event& word) {
  if (last_delivery_ != nullptr) report_misnamed_work(findings_, about_, *last_delivery_, word);
}

}  // namespace mini_broker
