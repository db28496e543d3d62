#include "mini_broker/core/faults/waits.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"

namespace mini_broker {

Waits::~Waits() {
  for (const Wait& wait : waits_)
    wait.done(Failure{
        "The cluster stopped.", {}, FailureKind::interrupted, to_string(wait.watch.condition())});
}

void Waits::add(Condition condition, std::optional<Millis> timeout, Done done, Caller caller) {
  Watch watch(std::move(condition));
  watch.check(broker_);  // Refuses an unknown gate or rule.
  has_had_any_ = true;
  Wait& wait =
      waits_.emplace_back(Wait{std::move(watch), std::move(done), timeout, std::move(caller)});
  if (timeout && counts(*timeout))
    wait.deadline =
        broker_.pacing.after(*timeout, [&wait, timeout] { wait.timed_out_after = timeout; });
}

void Waits::spend_real_time(Millis spent) {
  for (Wait& wait : waits_) {
    wait.real_time_spent += spent;
    if (wait.timeout && wait.real_time_spent >= real_bound_of(*wait.timeout))
      wait.timed_out_after = wait.timeout;
  }
}

bool Waits::is_postponed() const {
  return (broker_.rules.is_under_way() || broker_.instances.is_changing()) &&
         !broker_.instances.needs_waits_to_end();
}

void Waits::review() {
  waits_.remove_if([this](Wait& wait) { return conclude(wait); });
}

bool Waits::conclude(Wait& wait) {
  if (wait.caller && wait.caller->expired()) return true;
  const auto what = [&] { return to_string(wait.watch.condition()); };
  if (!broker_.failures().empty()) {
    wait.done(explain_interruption(broker_, what()));
  } else if (const Unmet unmet = wait.watch.check(broker_); !unmet) {
    if (!wait.timed_out_after && is_postponed()) return false;
    wait.done(std::nullopt);
  } else if (wait.timed_out_after) {
    wait.done(explain_timeout(broker_, what(), *wait.timed_out_after, *unmet));
  } else {
    return false;
  }
  return true;
}

}  // namespace mini_broker
