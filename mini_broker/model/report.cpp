#include <mini_broker/report.hpp>

#include <algorithm>

#include <fmt/format.h>

namespace mini_broker {
namespace {

constexpr const char* history_is_partial =
    "the history lacks its oldest events; raise --max-events, or max_events in C++";
constexpr const char* deliveries_are_ambiguous =
    "some deliveries may be another reader's; give each client its own client.id or address";

}  // namespace

std::optional<std::string> why_unknown(const Report& report) {
  if (report.partial) return fmt::format("no check has evidence: {}", history_is_partial);
  if (report.ambiguous) return deliveries_are_ambiguous;
  const auto passed = [](const auto& entry) { return entry.second == Verdict::passed; };
  if (std::ranges::none_of(report.verdicts, passed)) return "no check has evidence";
  return std::nullopt;
}

std::optional<std::string> why_unknown(const Report& report, Check check) {
  if (report.verdicts.at(check) != Verdict::unknown) return std::nullopt;
  if (report.partial) return history_is_partial;
  if (check >= Check::duplicate_processing)
    return "the application did not say enough. Have it report each record as processed";
  if (report.ambiguous) return deliveries_are_ambiguous;
  return fmt::format("nothing in the history bears on {}", name_of(check));
}

}  // namespace mini_broker
