#include "mini_broker/analysis/findings.hpp"

#include <algorithm>
#include <ostream>

#include <fmt/format.h>

#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

constexpr std::string_view check_names[] = {
    "skipped_records",      "rewind",          "commit_past_delivery",    "commit_by_non_owner",
    "offset_reset",         "lost_write",      "duplicate_append",        "stuck_group",
    "duplicate_processing", "lost_processing", "out_of_order_processing", "concurrent_processing"};

}  // namespace

std::string_view name_of(Check check) { return check_names[static_cast<int>(check)]; }

std::string_view name_of(Verdict verdict) {
  constexpr std::string_view names[] = {"passed", "failed", "unknown"};
  return names[static_cast<int>(verdict)];
}

bool Findings::looked_at_a_group() const {
  const auto bit = [](Check check) { return 1U << static_cast<unsigned>(check); };
  return (looked_ & ~(bit(Check::lost_write) | bit(Check::duplicate_append))) != 0;
}

void Findings::note_action(const Event& action) {
  constexpr std::string_view faults[] = {"abort_transaction",
                                         "add_member",
                                         "crash",
                                         "cut_off",
                                         "disconnect",
                                         "elect_unclean",
                                         "evict_member",
                                         "expire_locks",
                                         "expire_offsets",
                                         "fail",
                                         "fence_producer",
                                         "freeze_instance",
                                         "lose_commits",
                                         "move_coordinator",
                                         "move_leader",
                                         "move_transaction_coordinator",
                                         "reassign",
                                         "rebalance",
                                         "refuse_writes",
                                         "release_partition",
                                         "rolling_restart",
                                         "silence",
                                         "stop_instance",
                                         "stop_node",
                                         "trim"};
  if (action.extra && std::ranges::count(faults, action.extra->term.name) > 0)
    last_fault_ = &action;
}

Findings::Entry* Findings::start(Check check, const Event& about,
                                 std::initializer_list<const Event*> causes) {
  constexpr std::size_t most_findings = 100;
  auto& entries = entries_[check];
  if (entries.size() == most_findings) return nullptr;
  Finding finding{
      .check = check, .group = about.group, .partition = {about.topic, about.partition}};
  for (const Event* cause : causes) {
    if (cause != nullptr &&
        std::ranges::count(finding.events, cause->sequence, &Event::sequence) == 0) {
      finding.events.push_back(*cause);
    }
  }
  if (last_fault_ != nullptr) finding.events.push_back(*last_fault_);
  std::ranges::sort(finding.events, {}, &Event::sequence);
  return &entries.emplace_back(Entry{std::move(finding)});
}

void Findings::add(Check check, const Event& about, Range records, const std::string& predicate,
                   std::initializer_list<const Event*> causes) {
  auto& entries = entries_[check];
  const auto latest = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
    const Finding& earlier = entry.finding;
    return earlier.partition.partition == about.partition &&
           earlier.partition.topic == about.topic && earlier.group == about.group;
  });
  if (latest != entries.rend() && latest->predicate == predicate &&
      latest->finding.last + 1 == records.first) {
    latest->finding.last = records.last;
  } else if (Entry* entry = start(check, about, causes)) {
    entry->finding.first = records.first;
    entry->finding.last = records.last;
    entry->predicate = predicate;
  }
}

void Findings::add(Check check, const Event& about, const std::string& message,
                   std::initializer_list<const Event*> causes) {
  if (Entry* entry = start(check, about, causes)) entry->finding.message = message;
}

Report Findings::report(bool partial) && {
  Report report{.partial = partial};
  for (unsigned number = 0; number < std::size(check_names); ++number) {
    const auto check = static_cast<Check>(number);
    const bool judged = (looked_ >> number & 1U) != 0 && !doubted_.contains(check) && !partial;
    report.verdicts[check] = judged ? Verdict::passed : Verdict::unknown;
    for (auto& [finding, predicate] : entries_[check]) {
      if (!predicate.empty()) {
        finding.message =
            fmt::format("{} of {} {} {}", describe_records(finding.first, finding.last),
                        to_string(finding.partition),
                        finding.first == finding.last ? "was" : "were", predicate);
      }
      finding.message = printable(finding.group.empty() ? finding.message
                                                        : finding.group + ": " + finding.message);
      report.findings.push_back(std::move(finding));
      report.verdicts[check] = Verdict::failed;
    }
  }
  return report;
}

std::ostream& operator<<(std::ostream& out, Check check) { return out << name_of(check); }

std::ostream& operator<<(std::ostream& out, Verdict verdict) { return out << name_of(verdict); }

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  out << finding.message << " [" << finding.check << "]\n";
  for (const Event& event : finding.events)
    out << "    #" << event.sequence << ' ' << describe(event) << '\n';
  return out;
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  for (const Finding& finding : report.findings) out << "  " << finding;
  if (report.findings.empty()) out << "  no findings\n";
  std::vector<std::string_view> unknown;
  for (const auto& [check, verdict] : report.verdicts) {
    if (verdict == Verdict::unknown) unknown.push_back(name_of(check));
  }
  if (report.partial) out << "  the history is partial\n";
  if (!unknown.empty()) out << fmt::format("  unknown: {}\n", fmt::join(unknown, ", "));
  return out;
}

}  // namespace mini_broker
