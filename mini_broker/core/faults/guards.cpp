#include "mini_broker/core/faults/guards.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

// Records and offsets come and go all the time, and are not worth a snapshot each.
bool may_change_layout(const Event& event) {
  using enum EventKind;
  constexpr EventKind traffic[] = {appended,  delivered,      committed,    processing,
                                   processed, request_failed, registry_call};
  return std::ranges::count(traffic, event.kind) == 0;
}

}  // namespace

int Guards::add(SourceLine where) {
  guards_[++added_] = {broker_.snapshot(), where};
  return added_;
}

void Guards::review() {
  const Journal& journal = broker_.journal;
  const std::int64_t since = std::exchange(reviewed_through_, journal.last_sequence());
  if (guards_.empty() || !journal.any_after(since, may_change_layout)) return;
  const Snapshot now = broker_.snapshot();
  std::erase_if(guards_, [&](const auto& entry) {
    const auto differences = diff(entry.second.layout, now, Compare::layout);
    if (differences.empty()) return false;
    broker_.fail(
        {fmt::format("The cluster changed under a guard:\n  {}", fmt::join(differences, "\n  ")),
         entry.second.where, FailureKind::guard});
    return true;
  });
}

}  // namespace mini_broker
