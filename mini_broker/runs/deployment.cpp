#include "mini_broker/runs/deployment.hpp"

#include <csignal>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/signals.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::runs {
namespace {

class StartedProgram final : public Started {
 public:
  StartedProgram(JobContext& context, JobSpec spec) : job_(context, std::move(spec)) {}

  void request_stop() override { job_.request_stop(); }
  std::optional<Failure> stop(Gates gates, Millis limit,
                              const std::stop_token& abandoned) override {
    return job_.stop(gates, limit, abandoned);
  }
  void kill() override { job_.kill(); }
  void set_frozen(bool is_frozen) override {
    if (std::exchange(is_frozen_, is_frozen) != is_frozen)
      job_.send_signal(is_frozen ? SIGSTOP : SIGCONT);
  }
  [[nodiscard]] std::string last_output() const override { return job_.last_output(); }

 private:
  Job job_;
  bool is_frozen_ = false;
};

// A client cannot close while `expect_members` keeps its JoinGroup waiting, so this lifts that wait
// for as long as the result lives.
Scope suspend_expected_members(Cluster& cluster) {
  std::map<std::string, std::size_t> expected;
  Runtime::of(cluster).run([&](Broker& broker) {
    for (auto& [id, group] : broker.groups.all()) {
      if (group.expected_members == 0) continue;
      expected[id] = std::exchange(group.expected_members, 0);
      group.protocol->proceed();
    }
  });
  return Scope([&cluster, expected] {
    Runtime::of(cluster).run([&](Broker& broker) {
      for (const auto& [id, count] : expected) {
        // Members that went on without the others cannot be told to wait again.
        Group& group = broker.groups.prepare(id);
        if (group.members().empty()) group.expected_members = count;
      }
    });
  });
}

}  // namespace

ServiceTraits numbered_instances(const std::string& name, int count) {
  constexpr int most_instances = 100;
  if (name.empty()) refuse("the service's name is empty");
  if (count < 1 || count > most_instances)
    refuse("the count of instances is {}, but must be from 1 to {}", count, most_instances);
  ServiceTraits traits{.instances = {}, .grows_as = name};
  for (int number = 1; number <= count; ++number)
    traits.instances.push_back(fmt::format("{}-{}", name, number));
  return traits;
}

Launch launch_program(JobContext& context, JobSpec spec, std::string on_common_address) {
  return [&context, spec = std::move(spec), common = std::move(on_common_address)](
             const std::string& instance, Ended ended) {
    JobSpec own = spec;
    own.name = instance == common ? "" : instance;
    own.process.environment["MINI_BROKER_INSTANCE"] = instance;
    own.reports_failure = false;
    own.on_end = std::move(ended);
    return std::make_unique<StartedProgram>(context, std::move(own));
  };
}

Deployment::Deployment(Cluster& cluster, DeploymentSpec spec)
    : cluster_(cluster), spec_(std::move(spec)) {
  const Polling time_stands(Runtime::of(cluster_), Polling::Role::watches_news);
  number_ = Runtime::of(cluster_).run([this](Broker& broker) {
    return broker.instances.add(spec_.traits, std::bind_front(&Deployment::hand_on, this));
  });
  try {
    for (const std::string& name : spec_.traits.instances) carry_out(InstanceChange::start, name);
  } catch (...) {
    end();
    throw;
  }
}

Deployment::~Deployment() { end(); }

void Deployment::hand_on(InstanceChange change, const std::string& name, int ticket) {
  Runtime& runtime = Runtime::of(cluster_);
  // The virtual clock stands from here on, so that the change comes at one moment in every run.
  const Pollers::Handle hold = runtime.pollers().add(Polling::Role::watches_news);
  runtime.pollers().add_news();
  const auto work = [this, &runtime, hold, change, name, ticket] {
    const Polling time_stands(runtime, Polling::Role::watches_news);
    runtime.pollers().remove(hold);
    try {
      carry_out(change, name);
    } catch (const std::exception& error) {
      fail({fmt::format("{} could not be restarted: {}", name, error.what()), spec_.where});
      ++ended_;
    } catch (...) {
      fail({fmt::format("The restart of {} threw something that is no std::exception.", name)});
    }
    runtime.run([ticket](Broker& broker) { broker.instances.finish(ticket); });
    --changes_;
    runtime.pollers().add_news();
  };
  ++changes_;
  const std::lock_guard lock(mutex_);
  workers_.remove_if(
      [](const auto& worker) { return worker.wait_for(Millis{}) == std::future_status::ready; });
  workers_.push_back(without_signals([&] { return std::async(std::launch::async, work); }));
}

void Deployment::carry_out(InstanceChange change, const std::string& name) {
  using enum InstanceChange;
  Slot& slot = slot_of(name);
  const std::lock_guard changing(slot.mutex);
  if (slot.started) slot.started->set_frozen(change == freeze);
  if (change == InstanceChange::stop || change == crash) {
    if (slot.started) {
      slot.is_being_stopped = true;
      const Scope free_to_leave = suspend_expected_members(cluster_);
      const Shutdown closing = cluster_.let_clients_stop(Gates::keep);
      // One that outlasts its grace period is killed, as by any supervisor, and that is no failure.
      if (change != crash)
        slot.started->stop(Gates::keep, spec_.stop_timeout, closing_.get_token());
      slot.started->kill();
      slot.started.reset();
    }
    slot.is_alive = false;
    Runtime::of(cluster_).run([&](Broker& broker) { broker.instances.forget(name); });
  }
  if (change == InstanceChange::start || change == crash) this->start(name, slot);
}

void Deployment::start(const std::string& name, Slot& slot) {
  if (slot.is_alive || closing_.stop_requested()) return;
  slot.started.reset();
  slot.is_being_stopped = false;
  slot.is_alive = true;
  slot.started = spec_.launch(name, [this, name, &slot](std::optional<Failure> failure) {
    note_end(name, slot, std::move(failure));
  });
}

void Deployment::note_end(const std::string& name, Slot& slot, std::optional<Failure> failure) {
  using enum Instances::Ending;
  slot.is_alive = false;
  const Instances::Ending ending = Runtime::of(cluster_).run([&](Broker& broker) {
    if (closing_.stop_requested()) return is_supervised_ ? harmless : for_good;
    return broker.instances.note_ending(name);
  });
  if (ending == harmless) return;
  if (ending == at_every_start) {
    const std::string last = failure ? failure->message : "It gave no error.";
    failure = {fmt::format("{} exits at every start, and gets no further.\n{}", name, last),
               spec_.where, FailureKind::exit_status, "at every start"};
  } else if (failure && slots().size() > 1) {
    failure->message = fmt::format("{}: {}", name, failure->message);
  }
  if (failure) fail(std::move(*failure));
  if (!slot.is_being_stopped) ++ended_;
  Runtime::of(cluster_).pollers().add_news();
}

void Deployment::fail(Failure failure) {
  if (spec_.reports_failure) cluster_.report_failure(failure);
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
}

std::optional<Failure> Deployment::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::string Deployment::last_output() {
  std::string text;
  for (Slot* slot : slots()) {
    const std::unique_lock idle(slot->mutex, std::try_to_lock);
    if (idle && slot->started) text += slot->started->last_output();
  }
  return text;
}

void Deployment::close() {
  std::call_once(closed_, [this] {
    Runtime::of(cluster_).run([this](Broker& broker) {
      is_supervised_ = broker.instances.is_supervised(number_);
      closing_.request_stop();
      broker.instances.remove(number_);
    });
    poll_until(cluster_, {}, {}, [this] { return changes_ == 0; });
    // Nothing adds to them any more.
    workers_.clear();
  });
}

void Deployment::request_stop(const std::stop_token& abandoned) {
  if (!closing_.stop_requested()) let_faults_end(cluster_, abandoned);
  const Polling time_stands(Runtime::of(cluster_), Polling::Role::watches_news);
  close();
  for (Slot* slot : slots()) {
    const std::lock_guard changing(slot->mutex);
    if (!slot->started) continue;
    slot->started->set_frozen(false);
    slot->started->request_stop();
  }
}

std::optional<Failure> Deployment::stop(Gates gates, Millis limit,
                                        const std::stop_token& abandoned) {
  if (!closing_.stop_requested()) let_faults_end(cluster_, abandoned);
  const Shutdown closing = cluster_.let_clients_stop(gates);
  // Threads go in turn. One that hangs in the rebalance which another's leaving sets off cannot be
  // killed.
  spec_.traits.shares_waits ? close() : request_stop(abandoned);
  std::optional<Failure> late;
  for (Slot* slot : slots()) {
    const std::lock_guard changing(slot->mutex);
    auto failure = slot->started ? slot->started->stop(gates, limit, abandoned) : std::nullopt;
    if (!late) late = std::move(failure);
  }
  return late;
}

void Deployment::end() {
  close();
  for (Slot* slot : slots()) {
    const std::lock_guard changing(slot->mutex);
    slot->started.reset();
  }
}

Deployment::Slot& Deployment::slot_of(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return slots_[name];
}

std::vector<Deployment::Slot*> Deployment::slots() {
  const std::lock_guard lock(mutex_);
  std::vector<Slot*> all;
  all.reserve(slots_.size());
  for (auto& [name, slot] : slots_) all.push_back(&slot);
  return all;
}

}  // namespace mini_broker::runs
