#include "mini_broker/core/broker.hpp"

#include <algorithm>

#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {

Broker::Broker(ClusterOptions options, Micros wall_time)
    : options(std::move(options)),
      config(this->options.config, this->options.brokers),
      started_at(wall_time),
      ids(this->options.seed),
      clock(wall_time),
      journal(pacing, wall_time, this->options.max_events),
      nodes(*this, this->options.brokers) {
  if (this->options.clock == ClockMode::real) schedule_expiry();
}

Broker::~Broker() {
  steps.close();
  traffic.close();
}

void Broker::set_time(Micros elapsed) {
  const Micros passed = std::max(elapsed - pacing.now(), Micros{});
  while (pacing.step_towards(elapsed)) steps.run_all();
  if (options.clock == ClockMode::real) run_clock_to(clock.now() + passed);
}

std::optional<Micros> Broker::next_wakeup() const {
  const auto paced = pacing.next_deadline();
  const auto timed = clock.next_deadline();
  if (options.clock == ClockMode::manual || !timed) return paced;
  return std::min(pacing.now() + (*timed - clock.now()), paced.value_or(Micros::max()));
}

void Broker::settle() {
  for (bool busy = true; busy;) {
    try {
      steps.run_all();
      busy = rules.lift_settled_ceilings() || traffic.run_one();
    } catch (const std::exception& error) {
      report_bug(error);
    }
  }
  if (storage != nullptr) storage->save(*this);
  rules.input_ended();
  guards.review();
  waits.review();
}

void Broker::advance(Millis time) {
  const Micros target = clock.now() + time;
  // A live member would have gone on sending heartbeats.
  for (auto& [id, group] : groups.all()) group.hear_live_members_at(target);
  advancing_to = target;
  run_clock_to(target);
  advancing_to.reset();
  expire_old_data();
}

void Broker::run_clock_to(Micros time) {
  while (clock.step_towards(time)) steps.run_all();
}

void Broker::expire_old_data() {
  groups.expire_offsets();
  topics.each_partition([&](Partition& partition) { apply_retention(*this, partition); });
}

void Broker::schedule_expiry() {
  expiry_ = pacing.after(std::chrono::minutes{5}, [this] {
    expire_old_data();
    schedule_expiry();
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
