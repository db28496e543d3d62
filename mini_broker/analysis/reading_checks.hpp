#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "mini_broker/analysis/findings.hpp"
#include "mini_broker/analysis/ranges.hpp"

namespace mini_broker {

// What the history says a partition holds.
struct LogRecords {
  // Those that a consumer is meant to get: no markers, and nothing aborted or cut.
  Ranges records;
  // The end of the deliveries that could be tied to no group.
  std::int64_t unattributed_end = 0;
};

// The checks of one group's reading of one partition. It keeps pointers into the history.
class ReadingChecks {
 public:
  ReadingChecks(Findings& findings, LogRecords& log, const Event& about)
      : findings_(findings),
        log_(log),
        about_{.partition = about.partition, .group = about.group, .topic = about.topic} {}

  void on_delivered(const Event& event, int generation);
  void on_committed(const Event& event);
  void on_commit_gone(const Event& event);
  void on_reset(const Event& event);
  void on_work(const Event& event);
  // The offsets from here on will name other records.
  void on_truncated(std::int64_t end);

  void check_progress();
  // Reports what was not processed: below the committed offset, or with `to_log_end` anywhere.
  void check_processed(bool to_log_end);

 private:
  void start_at(std::int64_t offset);
  void skip_to(const Event& event, std::int64_t offset, const std::string& predicate);
  void on_processed(const Event& event);

  Findings& findings_;
  LogRecords& log_;
  Event about_;

  // Where the group's responsibility starts, and how far it has been sent or put.
  std::optional<std::int64_t> start_;
  std::optional<std::int64_t> reached_;
  std::int64_t reached_before_truncation_ = 0;
  // What a test or an operator moved it past.
  Ranges excused_;
  std::optional<std::int64_t> committed_;
  const Event* last_delivery_ = nullptr;
  const Event* last_commit_ = nullptr;
  const Event* last_setback_ = nullptr;  // A commit that went missing, or a reset.

  // Generations in a row that began at one record.
  const Event* first_attempt_ = nullptr;
  const Event* last_attempt_ = nullptr;
  int attempt_generation_ = -1;
  int attempts_ = 0;

  Ranges processed_;
  std::unordered_map<std::int64_t, const Event*> first_processed_;
  const Event* furthest_processed_ = nullptr;
  // The latest work by a member that was entitled to it.
  const Event* last_work_ = nullptr;
};

}  // namespace mini_broker
