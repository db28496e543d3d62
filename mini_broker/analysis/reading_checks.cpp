#include "mini_broker/analysis/reading_checks.hpp"

#include <limits>
#include <utility>

#include <fmt/format.h>

namespace mini_broker {
namespace {

constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max() - 1;

}  // namespace

void ReadingChecks::start_at(std::int64_t offset) {
  start_ = std::min(start_.value_or(offset), offset);
  reached_ = std::max(reached_.value_or(offset), offset);
}

void ReadingChecks::skip_to(const Event& event, std::int64_t offset, const std::string& predicate) {
  if (reached_ && offset > *reached_) {
    const std::int64_t from = std::max(*reached_, log_.unattributed_end);
    if (from > *reached_) findings_.doubt(Check::skipped_records);
    for (const Range& skipped : log_.records.within({from, offset - 1})) {
      findings_.add(Check::skipped_records, about_, skipped, predicate,
                    {last_delivery_, last_commit_, last_setback_, &event});
    }
  }
  start_at(offset);
}

void ReadingChecks::on_delivered(const Event& event, int generation) {
  findings_.looked(Check::skipped_records);
  findings_.looked(Check::offset_reset);
  skip_to(event, event.first, "skipped");
  reached_ = std::max(*reached_, event.last + 1);
  last_delivery_ = &event;

  if (std::exchange(attempt_generation_, generation) == generation) return;
  if (first_attempt_ == nullptr || first_attempt_->first != event.first) {
    first_attempt_ = &event;
    attempts_ = 0;
  }
  last_attempt_ = &event;
  ++attempts_;
}

void ReadingChecks::on_committed(const Event& event) {
  // The test, or a tool that is no member and reads nothing, puts the group where it wants.
  const bool from_outside = event.client.empty() ||
                            (event.generation < 0 &&
                             (last_delivery_ == nullptr || last_delivery_->client != event.client));
  if (from_outside) {
    excused_.add({reached_.value_or(0), last_covered_by(event.offset)});
    start_at(std::max<std::int64_t>(event.offset, 0));
  } else {
    for (const Check check :
         {Check::rewind, Check::commit_past_delivery, Check::commit_by_non_owner})
      findings_.looked(check);
    if (committed_ && event.offset < *committed_) {
      findings_.add(Check::rewind, about_,
                    fmt::format("the offset on {}/{} fell from {} to {}", event.topic,
                                event.partition, *committed_, event.offset),
                    {last_commit_, &event});
    }
    if (!event.owner.empty()) {
      findings_.add(Check::commit_by_non_owner, about_,
                    fmt::format("{} committed on {}/{}, which {} owns", event.client, event.topic,
                                event.partition, event.owner),
                    {&event});
    }
    const std::int64_t known = std::max(reached_.value_or(0), reached_before_truncation_);
    const std::int64_t sent = std::max(known, log_.unattributed_end);
    if (sent > known) findings_.doubt(Check::commit_past_delivery);
    if (event.offset > sent) {
      findings_.add(Check::commit_past_delivery, about_, {sent, event.offset - 1},
                    "committed without being delivered", {last_delivery_, &event});
    }
  }
  committed_ = event.offset;
  last_commit_ = &event;
}

void ReadingChecks::on_commit_gone(const Event& event) {
  if (event.kind == EventKind::commit_lost && event.offset < event.last) {
    findings_.add(
        Check::rewind, about_,
        fmt::format("the offset on {}/{} fell from {} to {}", event.topic, event.partition,
                    event.last, event.offset < 0 ? "none" : std::to_string(event.offset)),
        {last_commit_, &event});
  }
  committed_ = event.offset < 0 ? std::nullopt : std::optional(event.offset);
  last_setback_ = &event;
}

void ReadingChecks::on_reset(const Event& event) {
  findings_.looked(Check::offset_reset);
  // A group that has never committed has to start somewhere.
  if (!event.error.empty() || last_commit_ != nullptr) {
    findings_.add(Check::offset_reset, about_,
                  fmt::format("{} lost its place on {}/{} and reset to {}", event.client,
                              event.topic, event.partition, name_of(event.reason)),
                  {last_commit_, last_setback_, &event});
  }
  if (!reached_) start_at(std::min(event.first, event.offset));
  skip_to(event, event.offset, fmt::format("skipped by a reset to {}", name_of(event.reason)));
  last_setback_ = &event;
  committed_.reset();
}

void ReadingChecks::on_work(const Event& event) {
  if (event.kind == EventKind::processing_abandoned) return;
  if (event.kind == EventKind::processed) on_processed(event);
  if (event.client.empty()) return findings_.doubt(Check::concurrent_processing);

  findings_.looked(Check::concurrent_processing);
  // The partition has passed to a member that is at work on it, and this one carries on.
  if (!event.owner.empty() && last_work_ != nullptr && last_work_->client != event.client) {
    findings_.add(Check::concurrent_processing, about_, {event.first, event.first},
                  fmt::format("handled by {} while {} worked on the partition", event.client,
                              last_work_->client),
                  {last_work_, &event});
  }
  if (event.owner.empty()) last_work_ = &event;
}

void ReadingChecks::on_processed(const Event& event) {
  findings_.looked(Check::duplicate_processing);
  findings_.looked(Check::out_of_order_processing);
  const auto [first, is_new] = first_processed_.try_emplace(event.first, &event);
  if (!is_new) {
    return findings_.add(Check::duplicate_processing, about_, {event.first, event.first},
                         "processed more than once",
                         {first->second, last_setback_, last_delivery_, &event});
  }
  processed_.add({event.first, event.first});
  if (furthest_processed_ == nullptr || event.first > furthest_processed_->first) {
    furthest_processed_ = &event;
    return;
  }
  findings_.add(Check::out_of_order_processing, about_, {event.first, event.first},
                fmt::format("first processed after record {}", furthest_processed_->first),
                {furthest_processed_, &event});
}

void ReadingChecks::on_truncated(std::int64_t end) {
  reached_before_truncation_ = std::max(reached_before_truncation_, reached_.value_or(0));
  if (reached_ > end) reached_ = end;
  if (committed_ > end) committed_ = end;
  processed_.remove({end, no_end});
  std::erase_if(first_processed_, [end](const auto& entry) { return entry.first >= end; });
  if (furthest_processed_ != nullptr && furthest_processed_->first >= end)
    furthest_processed_ = nullptr;
}

void ReadingChecks::check_progress() {
  constexpr int futile_attempts = 3;
  if (attempts_ < futile_attempts || committed_ > first_attempt_->first) return;
  findings_.add(Check::stuck_group, about_, {first_attempt_->first, first_attempt_->first},
                fmt::format("delivered in {} generations and never committed", attempts_),
                {first_attempt_, last_attempt_});
}

void ReadingChecks::check_processed(bool to_log_end) {
  if (!to_log_end && (!start_ || !committed_)) return;
  findings_.looked(Check::lost_processing);
  const Range owed = to_log_end ? Range{0, no_end} : Range{*start_, last_covered_by(*committed_)};
  for (const Range& stored : log_.records.within(owed)) {
    for (const Range& due : excused_.gaps(stored)) {
      for (const Range& lost : processed_.gaps(due)) {
        findings_.add(Check::lost_processing, about_, lost,
                      to_log_end ? "never processed" : "committed but never processed",
                      {last_setback_, last_commit_});
      }
    }
  }
}

}  // namespace mini_broker
