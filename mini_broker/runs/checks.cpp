#include "mini_broker/runs/checks.hpp"

#include <map>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/input.hpp"

namespace mini_broker::runs {

Checks checks_named(const std::vector<std::string>& words) {
  std::map<std::string_view, Check> known;
  for (const auto& [name, verdict] : check(History{}).verdicts) known[name_of(name)] = name;
  Checks checks;
  for (const std::string& word : words) {
    if (word == "default") {
      // What no correct at-least-once consumer does.
      checks.chosen.insert({Check::skipped_records, Check::commit_past_delivery,
                            Check::commit_by_non_owner, Check::stuck_group,
                            Check::lost_processing});
    } else if (word == "all") {
      for (const auto& [name, one] : known) checks.chosen.insert(one);
    } else if (const auto found = known.find(word); found != known.end()) {
      checks.chosen.insert(found->second);
      checks.required.insert(found->second);
    } else {
      std::string names = "default, all";
      for (const auto& [name, one] : known) names += fmt::format(", {}", name);
      throw UsageError(fmt::format("unknown check {}; valid checks: {}", json::quote(word), names));
    }
  }
  return checks;
}

Judgement judge(const History& history, const Checks& checks) {
  const Report report = check(history);
  Judgement judgement;
  std::set<Check> shown;
  for (const Finding& finding : report.findings) {
    if (!checks.chosen.contains(finding.check) || !shown.insert(finding.check).second) continue;
    std::ostringstream text;
    text << "The check " << finding.check << " failed.\n" << finding;
    std::string message = text.str();
    message.pop_back();
    judgement.failures.push_back(
        {message, {}, FailureKind::check, std::string(name_of(finding.check))});
  }
  std::vector<std::string_view> passed;
  std::vector<std::string_view> unknown;
  for (const Check one : checks.chosen) {
    const Verdict verdict = report.verdicts.at(one);
    if (verdict == Verdict::passed) passed.push_back(name_of(one));
    if (verdict != Verdict::unknown) continue;
    unknown.push_back(name_of(one));
    if (checks.required.contains(one)) {
      judgement.failures.push_back({fmt::format("The check {} had no evidence.", name_of(one)),
                                    {},
                                    FailureKind::check,
                                    fmt::format("evidence for {}", name_of(one))});
    }
  }
  if (passed.empty() && judgement.failures.empty()) {
    judgement.failures.push_back(
        {"None of the checks had evidence. Name others with --check, or give --verify a command.",
         {},
         FailureKind::check,
         "evidence"});
  }
  judgement.note = fmt::format("Checks passed: {}.", fmt::join(passed, ", "));
  if (!unknown.empty())
    judgement.note += fmt::format(" No evidence: {}.", fmt::join(unknown, ", "));
  return judgement;
}

}  // namespace mini_broker::runs
