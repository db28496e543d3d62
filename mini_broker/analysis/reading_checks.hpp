#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mini_broker/analysis/findings.hpp"
#include "mini_broker/analysis/ranges.hpp"

namespace mini_broker {

// What the history says a partition holds.
struct LogRecords {
  // Those that a consumer is meant to get: no markers, and nothing aborted, compacted or cut.
  // Trimmed ones stay, since a group that had not read them has lost them.
  Ranges records;
  Ranges compacted;
  Ranges aborted;
  std::int64_t start = 0;
  // What deliveries that could be tied to no group cover, in the whole history.
  Ranges unattributed;
  // Where they end so far, among the records that the log has now.
  std::int64_t unattributed_end = 0;
};

void report_misnamed_work(Findings& findings, const Event& about, const Event& delivery,
                          const Event& word);

// The checks of one group's reading of one partition. It keeps pointers into the history.
class ReadingChecks {
 public:
  // The group owes nothing below `log_start`.
  ReadingChecks(Findings& findings, LogRecords& log, const Event& about, std::int64_t log_start)
      : findings_(findings),
        log_(log),
        about_{.partition = about.partition, .group = about.group, .topic = about.topic} {
    excused_.add({0, log_start - 1});
  }

  void on_delivered(const Event& event, int generation);
  void on_committed(const Event& event);
  void on_commit_gone(const Event& event);
  void on_reset(const Event& event);
  void on_work(const Event& event);
  // The offsets from here on will name other records.
  void on_truncated(std::int64_t end);
  // After on_truncated(0).
  void on_topic_deleted();

  void check_progress();
  // Reports what was not processed: below the committed offset, or with `to_log_end` anywhere.
  void check_processed(bool to_log_end);
  // For a group that reports no work, while `word` reports some under a name that no group has.
  void check_misnamed_work(const Event& word);

 private:
  struct Skip {
    Range records;
    std::string predicate;
    // The last is the event that went past the records.
    std::array<const Event*, 4> causes{};
  };

  void start_at(std::int64_t offset);
  void skip_to(const Event& event, std::int64_t offset, const std::string& predicate);
  void on_processed(const Event& event);
  void owe(Range range);
  void report_skips(std::int64_t below);
  [[nodiscard]] bool is_from_outside(const Event& commit) const;

  Findings& findings_;
  LogRecords& log_;
  Event about_;

  // Where the group's responsibility starts, and how far it has been sent or put.
  std::optional<std::int64_t> start_;
  std::optional<std::int64_t> reached_;
  std::int64_t reached_before_truncation_ = 0;
  std::int64_t reached_in_deleted_topic_ = 0;
  // What a test or an operator moved it past, and what was gone before it came.
  Ranges excused_;
  // What it was sent or went past while the log had it. Later compaction does not excuse these.
  Ranges owed_;
  // What it was sent before the log lost it, and may yet report under the same offsets.
  Ranges late_;
  // Not yet findings, because a reader that only has the same name may have been taken for the
  // group.
  std::vector<Skip> skips_;
  std::optional<std::int64_t> committed_;
  // The same, but it outlasts expiry and resets.
  std::optional<std::int64_t> last_committed_;
  const Event* last_delivery_ = nullptr;
  const Event* last_commit_ = nullptr;
  const Event* last_setback_ = nullptr;  // A commit that went missing, or a reset.

  // Generations in a row that began at one record.
  const Event* first_attempt_ = nullptr;
  const Event* last_attempt_ = nullptr;
  std::int64_t attempted_record_ = -1;
  int attempt_generation_ = -1;
  int attempts_ = 0;

  Ranges processed_;
  // A crashed thread runs on, and the next start may find its work done and skip it. So these count
  // as processed once the group commits past them, but never as duplicates.
  Ranges done_after_crash_;
  std::unordered_map<std::int64_t, const Event*> first_processed_;
  const Event* furthest_processed_ = nullptr;
  // The latest work by a member that was entitled to it.
  const Event* last_work_ = nullptr;
};

}  // namespace mini_broker
