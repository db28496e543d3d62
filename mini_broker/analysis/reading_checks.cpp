#include "mini_broker/analysis/reading_checks.hpp"

#include <utility>

#include <fmt/format.h>

namespace mini_broker {

void ReadingChecks::start_at(std::int64_t offset) {
  start_ = std::min(start_.value_or(offset), offset);
  reached_ = std::max(reached_.value_or(offset), offset);
}

void ReadingChecks::owe(Range range) {
  for (const Range& stored : log_.records.within(range)) owed_.add(stored);
}

void ReadingChecks::skip_to(const Event& event, std::int64_t offset, const std::string& predicate) {
  if (reached_ && offset > *reached_) {
    owe({*reached_, offset - 1});
    for (const Range& unsent : log_.unattributed.gaps({*reached_, offset - 1})) {
      for (const Range& skipped : log_.records.within(unsent)) {
        // A report keeps fewer findings than this.
        constexpr std::size_t most_skips = 200;
        if (skips_.size() == most_skips) report_skips(no_end);
        skips_.push_back(
            {skipped, predicate, {last_delivery_, last_commit_, last_setback_, &event}});
      }
    }
  }
  start_at(offset);
}

void ReadingChecks::report_skips(std::int64_t below) {
  std::erase_if(skips_, [&](const Skip& skip) {
    if (skip.records.first >= below) return false;
    const auto& [delivery, commit, setback, event] = skip.causes;
    findings_.add(Check::skipped_records, about_, skip.records, skip.predicate,
                  {delivery, commit, setback, event});
    return true;
  });
}

void ReadingChecks::on_delivered(const Event& event, int generation) {
  findings_.looked(Check::skipped_records);
  findings_.looked(Check::offset_reset);
  // Another connection reads on from before a gap that no commit has covered.
  const auto is_refuted = [&](const Skip& skip) {
    return event.connection != skip.causes.back()->connection && event.first <= skip.records.first;
  };
  if (std::erase_if(skips_, is_refuted) > 0) {
    findings_.doubt(Check::skipped_records);
    findings_.doubt(Check::commit_past_delivery);
  }
  skip_to(event, event.first, "skipped");
  reached_ = std::max(*reached_, event.last + 1);
  last_delivery_ = &event;

  const std::vector<Range> sent = log_.records.within({event.first, event.last});
  // What an earlier delivery had and this one lacks was compacted before the group got to it.
  owed_.remove({std::max(event.first, last_committed_.value_or(0)), event.last});
  for (const Range& records : sent) owed_.add(records);

  // Markers and aborted records alone give an application nothing to commit.
  if (sent.empty() || std::exchange(attempt_generation_, generation) == generation) return;
  if (first_attempt_ == nullptr || attempted_record_ != sent.front().first) {
    first_attempt_ = &event;
    attempted_record_ = sent.front().first;
    attempts_ = 0;
  }
  last_attempt_ = &event;
  ++attempts_;
}

// The test, or a tool that is no member and reads nothing, puts the group where it wants.
bool ReadingChecks::is_from_outside(const Event& commit) const {
  if (commit.client.empty()) return true;
  if (commit.generation >= 0 || !commit.transactional_id.empty()) return false;
  // A member commits with its generation, so this is another client even if it has the same name.
  return last_delivery_ == nullptr || last_delivery_->client != commit.client ||
         !last_delivery_->member.empty();
}

void ReadingChecks::on_committed(const Event& event) {
  report_skips(event.offset);
  if (is_from_outside(event)) {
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
    const std::int64_t sent =
        std::max({known, log_.start, log_.unattributed.end(), reached_in_deleted_topic_});
    if (event.offset > known) findings_.doubt(Check::commit_past_delivery);
    if (reached_) owe({*reached_, last_covered_by(event.offset)});
    if (event.offset > sent) {
      findings_.add(Check::commit_past_delivery, about_, {sent, event.offset - 1},
                    "committed without being delivered", {last_delivery_, &event});
    }
  }
  for (const Range& done : done_after_crash_.within({0, last_covered_by(event.offset)})) {
    done_after_crash_.remove(done);
    processed_.add(done);
  }
  committed_ = last_committed_ = event.offset;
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
  if (event.kind == EventKind::commit_lost) last_committed_ = committed_;
  // The partition counts as new, so the group has no place there to lose.
  if (event.reason == Reason::withheld) {
    last_commit_ = nullptr;
    return;
  }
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
  // A first reset that passes over nothing explains nothing.
  if (!event.error.empty() || last_commit_ != nullptr || event.offset > event.first)
    last_setback_ = &event;
  committed_.reset();
  // A reset passes over records without asking whether they are done.
  done_after_crash_.remove({0, last_covered_by(event.offset)});
}

void ReadingChecks::on_work(const Event& event) {
  const bool is_after_crash = event.reason == Reason::after_crash;
  if (event.kind == EventKind::processing_abandoned && !is_after_crash) return;
  // Nobody has been sent the record that has this offset now, so the word is about the old one.
  if (event.first >= std::max(reached_.value_or(0), log_.unattributed_end) &&
      late_.has(event.first)) {
    if (event.kind == EventKind::processed) late_.remove({event.first, event.first});
    return;
  }
  if (is_after_crash) {
    // What was committed first is lost to a real crash, whatever the thread went on to do.
    if (event.first >= last_committed_.value_or(0))
      done_after_crash_.add({event.first, event.first});
    return;
  }
  if (event.kind == EventKind::processed) on_processed(event);
  if (event.client.empty()) return findings_.doubt(Check::concurrent_processing);

  findings_.looked(Check::concurrent_processing);
  if (event.ambiguous) findings_.doubt(Check::concurrent_processing);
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
  // It counts for nothing, and its producer writes it again if it is still meant.
  if (log_.aborted.has(event.first)) {
    if (late_.has(event.first)) return findings_.doubt(Check::duplicate_processing);
    return findings_.add(Check::duplicate_processing, about_, {event.first, event.first},
                         "aborted and yet processed; read with isolation.level=read_committed",
                         {last_delivery_, &event});
  }
  const auto [first, is_new] = first_processed_.try_emplace(event.first, &event);
  if (!is_new && late_.has(event.first)) {
    late_.remove({event.first, event.first});
    return findings_.doubt(Check::duplicate_processing);
  }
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
  if (late_.has(furthest_processed_->first)) return findings_.doubt(Check::out_of_order_processing);
  findings_.add(Check::out_of_order_processing, about_, {event.first, event.first},
                fmt::format("first processed after record {}", furthest_processed_->first),
                {furthest_processed_, &event});
}

void ReadingChecks::on_truncated(std::int64_t end) {
  report_skips(no_end);
  reached_before_truncation_ = std::max(reached_before_truncation_, reached_.value_or(0));
  if (reached_ > end) reached_ = end;
  if (committed_ > end) committed_ = end;
  if (last_committed_ > end) last_committed_ = end;
  for (const Range& lost : owed_.within({end, no_end})) {
    for (const Range& unfinished : processed_.gaps(lost)) late_.add(unfinished);
  }
  for (const Range& unfinished : processed_.gaps({end, log_.unattributed_end - 1}))
    late_.add(unfinished);
  for (Ranges* offsets : {&owed_, &excused_, &processed_, &done_after_crash_})
    offsets->remove({end, no_end});
  if (attempted_record_ >= end) attempts_ = 0;
  std::erase_if(first_processed_, [end](const auto& entry) { return entry.first >= end; });
  if (furthest_processed_ != nullptr && furthest_processed_->first >= end)
    furthest_processed_ = nullptr;
}

void ReadingChecks::on_topic_deleted() {
  reached_in_deleted_topic_ =
      std::max(reached_in_deleted_topic_, std::exchange(reached_before_truncation_, 0));
  if (start_) start_ = 0;
  last_commit_ = nullptr;  // The group has no place to lose in the next topic of this name.
}

void ReadingChecks::check_progress() {
  constexpr int futile_attempts = 3;
  report_skips(no_end);
  for (const Range& sent : log_.unattributed.within({last_committed_.value_or(0), no_end})) {
    if (!log_.records.within(sent).empty()) return findings_.doubt(Check::stuck_group);
  }
  if (attempts_ < futile_attempts || last_committed_ > attempted_record_) return;
  findings_.add(Check::stuck_group, about_, {attempted_record_, attempted_record_},
                fmt::format("delivered in {} generations and never committed", attempts_),
                {first_attempt_, last_attempt_});
}

void report_misnamed_work(Findings& findings, const Event& about, const Event& delivery,
                          const Event& word) {
  findings.add(Check::lost_processing, about,
               fmt::format("it read {}/{}, but the work on that was reported for \"{}\", and no "
                           "group has that name; report it under the consumer's group.id",
                           word.topic, word.partition, word.group),
               {&delivery, &word});
}

void ReadingChecks::check_misnamed_work(const Event& word) {
  if (last_delivery_ != nullptr) report_misnamed_work(findings_, about_, *last_delivery_, word);
}

void ReadingChecks::check_processed(bool to_log_end) {
  if (!to_log_end && !last_committed_) return;
  findings_.looked(Check::lost_processing);
  const Range judged{0, to_log_end ? no_end : last_covered_by(*last_committed_)};
  if (to_log_end) owe(judged);
  const auto unprocessed_within = [&](Range range) {
    std::vector<Range> missing;
    for (const Range& due : excused_.gaps(range)) {
      for (const Range& lost : processed_.gaps(due)) missing.push_back(lost);
    }
    return missing;
  };
  const auto doubt_unprocessed = [&](const std::vector<Range>& ranges) {
    for (const Range& range : ranges) {
      if (!unprocessed_within(range).empty()) findings_.doubt(Check::lost_processing);
    }
  };
  // Unless every delivery is known to be the group's, nobody can say where it began, or whether
  // it was sent a record before compaction took it.
  if (!to_log_end && (!start_ || !log_.unattributed.empty()))
    doubt_unprocessed(log_.records.within(judged));
  if (!log_.unattributed.empty()) {
    for (const Range& gone : log_.compacted.within(judged)) {
      doubt_unprocessed(log_.unattributed.within(gone));
      doubt_unprocessed(owed_.within(gone));
      owed_.remove(gone);
    }
  }
  for (const Range& owed : owed_.within(judged)) {
    for (const Range& lost : unprocessed_within(owed)) {
      findings_.add(Check::lost_processing, about_, lost,
                    to_log_end ? "never processed" : "committed but never processed",
                    {last_setback_, last_commit_});
    }
  }
}

}  // namespace mini_broker
