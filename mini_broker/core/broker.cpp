#include "mini_broker/core/broker.hpp"

#include <algorithm>

#include "mini_broker/core/expiry.hpp"
#include "mini_broker/core/topology/compaction.hpp"

namespace mini_broker {
namespace {

// Our own mistake fails the test, and must not keep the rest of an input from being done.
template <class Work>
bool ran_without_bug(Broker& broker, const Work& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    broker.report_bug(error);
    return false;
  }
}

// A task or timer is gone before it runs, so each pass gets further than the last.
template <class Work>
void run_past_bugs(Broker& broker, const Work& work) {
  while (!ran_without_bug(broker, work)) {
  }
}

}  // namespace

Broker::Broker(ClusterOptions options, Micros wall_time)
    : options(std::move(options)),
      config(this->options.config, this->options.brokers,
             Release::named(this->options.kafka_version)),
      started_at(wall_time),
      ids(this->options.seed),
      clock(wall_time),
      journal(pacing, wall_time, this->options.max_events, this->options.debug.value_or(false)),
      nodes(*this, this->options.brokers) {
  if (this->options.clock == ClockMode::real) schedule_expiry();
}

Broker::~Broker() {
  steps.close();
  traffic.close();
}

void Broker::set_time(Micros elapsed) {
  const Micros passed = std::max(elapsed - pacing.now(), Micros{});
  run_timers(pacing, elapsed);
  if (options.clock != ClockMode::manual) run_timers(clock, clock.now() + passed);
}

std::optional<Micros> Broker::next_wakeup() const {
  const auto paced = pacing.next_deadline();
  const auto timed = clock.next_deadline();
  if (options.clock == ClockMode::manual || !timed) return paced;
  return std::min(pacing.now() + (*timed - clock.now()), paced.value_or(Micros::max()));
}

void Broker::settle() {
  run_past_bugs(*this, [this] {
    for (bool busy = true; busy;) {
      steps.run_all();
      bool lifted = false;
      ran_without_bug(*this, [&] { lifted = sequences.review() || rules.lift_settled_ceilings(); });
      busy = lifted || traffic.run_one();
    }
  });
  // Nobody may be told of what was not saved.
  if (storage != nullptr && !ran_without_bug(*this, [this] { storage->save(*this); }))
    connections.withdraw_replies();
  transactions.erase_expired();
  ran_without_bug(*this, [this] { rules.input_ended(); });
  ran_without_bug(*this, [this] { guards.review(); });
  // After a failure every wait ends, without a look at its condition.
  if (!ran_without_bug(*this, [this] { waits.review(); }))
    ran_without_bug(*this, [this] { waits.review(); });
}

void Broker::advance(Millis time) {
  const Micros target = clock.now() + time;
  advancing_to = std::max(advancing_to, target);
  for (auto& [id, group] : groups.all()) group.extend_live_sessions();
  run_timers(clock, target);
  expire_old_data(*this, Retention::all);
  topics.each_partition([this](Partition& partition) { compact_if_due(*this, partition); });
}

void Broker::run_timers(Timers& timers, Micros until) {
  run_past_bugs(*this, [&] {
    while (timers.step_towards(until)) steps.run_all();
  });
}

void Broker::schedule_expiry() {
  const std::int64_t interval_ms =
      std::clamp<std::int64_t>(config.number("log.retention.check.interval.ms"), 100, 86'400'000);
  expiry_ = pacing.after(Millis{interval_ms}, [this] {
    schedule_expiry();
    // As traffic, which runs once the cluster clock has caught up too.
    traffic.add([this] { expire_old_data(*this, Retention::set_by_user); });
  });
}

void Broker::fail(Failure failure) {
  constexpr std::size_t failures_kept = 100;
  if (failures_.size() < failures_kept) failures_.push_back(std::move(failure));
}

void Broker::report_bug(const std::exception& error) {
  fail({fmt::format("mini-broker met an internal error: {}", error.what()),
        {},
        FailureKind::internal});
}

}  // namespace mini_broker
