#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "mini_broker/analysis/reading_checks.hpp"

namespace mini_broker {

// Whether only a share group has such an event.
bool is_of_share_group(const Event& event);

// The checks of one share group's reading of one partition. Its members get records in any order
// and more than once, so only what the group finishes is judged. It keeps pointers into the
// history.
class ShareChecks {
 public:
  // The group owes nothing below `log_start`.
  ShareChecks(Findings& findings, LogRecords& log, const Event& about, std::int64_t log_start)
      : findings_(findings),
        log_(log),
        about_{.partition = about.partition, .group = about.group, .topic = about.topic} {
    excused_.add({0, log_start - 1});
  }

  void on_event(const Event& event);
  // The offsets from here on will name other records.
  void on_truncated(std::int64_t end);

  void check_progress();
  // Reports what was not processed: of the accepted records, or with `to_log_end` of all.
  void check_processed(bool to_log_end);
  void check_misnamed_work(const Event& word);

 private:
  void on_accepted(const Event& event);
  void on_reset(const Event& event);
  void on_lock_ended(const Event& event);
  void on_processed(const Event& event);

  Findings& findings_;
  LogRecords& log_;
  Event about_;
  // What a test or an operator moved it past, and what was gone before it came.
  Ranges excused_;
  Ranges sent_;
  Ranges processed_;
  // What a crashed thread went on to finish. It is excused if the group accepts it afterwards.
  Ranges done_after_crash_;
  // Sent before the log lost them, so a report on these offsets may mean either record.
  Ranges late_;
  // What its members have accepted, rejected or released.
  Ranges answered_;
  // Accepted while the log had them.
  std::vector<std::pair<Range, const Event*>> accepted_;
  // Those whose locks have timed out once, twice and three times.
  std::array<Ranges, 3> timed_out_;
  const Event* last_delivery_ = nullptr;
  const Event* last_release_ = nullptr;
};

}  // namespace mini_broker
