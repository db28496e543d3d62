#include "mini_broker/core/faults/instances.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <mini_broker/conditions.hpp>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

constexpr std::chrono::seconds time_to_join{30};
constexpr std::chrono::seconds time_to_fetch{1};
constexpr std::chrono::seconds usual_time_to_stop{2};
constexpr int most_futile_starts = 5;

bool are_groups_fetching(Broker& broker) {
  return std::ranges::none_of(broker.groups.all(), [&](const auto& entry) {
    return entry.second.has_real_members() && Watch(fetching(entry.first)).check(broker);
  });
}

}  // namespace

std::string ServiceTraits::instance_of(const std::string& client, bool has_own_address) const {
  if (std::ranges::count(instances, client) > 0) return client;
  const bool is_covered = other_clients == Clients::any ||
                          (other_clients == Clients::common_address && !has_own_address);
  return is_covered && !client.empty() ? instances.front() : "";
}

int Instances::add(ServiceTraits traits, CarryOut carry_out) {
  for (const std::string& name : traits.instances) {
    if (instances_.contains(name)) refuse("there is an instance called \"{}\" already", name);
  }
  const int number = static_cast<int>(services_.size());
  for (const std::string& name : traits.instances) instances_[name].service = number;
  services_.push_back({std::move(traits), std::move(carry_out)});
  return number;
}

void Instances::remove(int service) {
  services_.at(static_cast<std::size_t>(service)).carry_out = nullptr;
  std::erase_if(instances_, [&](const auto& entry) { return entry.second.service == service; });
  std::erase_if(under_way_,
                [&](const auto& entry) { return !instances_.contains(entry.second.instance); });
}

std::vector<ServiceTraits> Instances::services() const {
  std::vector<ServiceTraits> all;
  all.reserve(services_.size());
  for (const Service& service : services_) all.push_back(service.traits);
  return all;
}

bool Instances::has_client(const std::string& client) const {
  return instances_.contains(client) || std::ranges::any_of(services_, [&](const Service& service) {
           return !service.traits.instance_of(client, broker_.nodes.has_ports(client)).empty();
         });
}

std::string Instances::instance_of(const std::string& client) const {
  if (instances_.contains(client)) return client;
  for (const Service& service : services_) {
    if (!service.carry_out) continue;
    std::string name = service.traits.instance_of(client, broker_.nodes.has_ports(client));
    if (!name.empty()) return name;
  }
  return {};
}

std::set<std::string> Instances::clients_of(const std::string& instance) const {
  std::set<std::string> clients{instance};
  for (const auto& [id, connection] : broker_.connections.all()) {
    if (instance_of(connection.origin.client) == instance) clients.insert(connection.origin.client);
  }
  return clients;
}

std::string Instances::add_newcomer(const std::string& name, int rule) {
  for (std::size_t number = 0; number < services_.size(); ++number) {
    const Service& service = services_[number];
    const std::string& prefix = service.traits.grows_as;
    if (!service.carry_out || prefix.empty() || !name.starts_with(prefix + '-')) continue;
    instances_[name] = {.service = static_cast<int>(number),
                        .is_running = false,
                        .added_by = rule,
                        .joins_group = rule != 0,
                        .is_newcomer = rule != 0};
    return name;
  }
  return {};
}

void Instances::request(InstanceChange change, const std::string& client, int rule, Pause later) {
  using enum InstanceChange;
  std::string name =
      change == start && !instances_.contains(client) ? add_newcomer(client, rule) : "";
  if (name.empty()) name = instance_of(client);
  if (name.empty()) {
    refuse("\"{}\" belongs to no instance that can be restarted; the instances are {}", client,
           keys_of(instances_));
  }
  Instance& instance = instances_.at(name);
  const ServiceTraits& traits = services_[instance.service].traits;
  if (traits.only_crashes && change != crash) refuse("\"{}\" can only be crashed", client);
  // One that has ended for good stays so.
  if (change == crash && !instance.is_running && !instance.restart.remaining()) return;

  const std::set<std::string> clients =
      traits.other_clients == ServiceTraits::Clients::any ? std::set{client} : clients_of(name);
  if (change == stop || change == crash) {
    instance.is_stopping = true;
    instance.restart.cancel();
    instance.joins_group = std::ranges::any_of(broker_.groups.all(), [&](const auto& group) {
      return std::ranges::any_of(clients, [&](auto& one) { return group.second.has_client(one); });
    });
  }
  if (change == stop || change == thaw) restore(instance.silenced);
  if (change == crash) {
    instance.crashed.insert(clients.begin(), clients.end());
    for (const std::string& one : clients) broker_.clients.crash(one);
  } else if (change == freeze) {
    instance.silenced.insert(clients.begin(), clients.end());
    for (const std::string& one : clients) broker_.clients.silence(one);
    end_sessions([&](const Member& member) { return clients.contains(member.client); });
  }
  begin(change, name, as_change(std::move(later)));
}

Pause Instances::as_change(Pause later) {
  ++changes_;
  return broker_.steps.add_after_pause([this, later = std::move(later)] { --changes_; });
}

void Instances::begin(InstanceChange change, const std::string& name, Pause later) {
  Instance& instance = instances_.at(name);
  if (change == InstanceChange::start || change == InstanceChange::crash)
    instance.is_running = true;
  under_way_[++last_ticket_] = {change, name, broker_.pacing.now(), std::move(later)};
  // So that the waits are looked at again by then.
  broker_.pacing.after(usual_time_to_stop, [] {}).detach();
  services_[instance.service].carry_out(change, name, last_ticket_);
}

void Instances::forget(const std::string& name) {
  const auto found = instances_.find(name);
  if (found == instances_.end()) return;
  Instance& instance = found->second;
  const bool stands_for_any =
      services_[instance.service].traits.other_clients == ServiceTraits::Clients::any;
  end_sessions([&](const Member& member) {
    if (instance.crashed.contains(member.client)) return true;
    // A static member's place is kept for its return.
    return !stands_for_any && !member.instance_id && instance_of(member.client) == name;
  });
  restore(instance.crashed);
  restore(instance.silenced);
  instance.is_stopping = false;
}

void Instances::finish(int ticket) {
  auto done = under_way_.extract(ticket);
  if (!done) return;
  Change& change = done.mapped();
  Instance& instance = instances_.at(change.instance);
  if (change.kind == InstanceChange::stop) instance.is_running = false;
  if (change.kind == InstanceChange::start || change.kind == InstanceChange::crash)
    await_return(change.instance, std::move(change.later));
}

// What a test waits for may hold at once, while the new start has yet to recover what the old one
// left. It is taken to have done that once it is in its group and that fetches again.
void Instances::await_return(const std::string& name, Pause later) {
  if (!instances_.at(name).joins_group) return;
  const auto is_down = [this, name] {
    return !instances_.contains(name) || !instances_.at(name).is_running;
  };
  broker_.sequences.await(
      [this, name, is_down] { return is_down() || is_in_stable_group(name); }, time_to_join,
      [this, name, is_down, later = std::move(later)] {
        if (is_down()) return;
        if (Instance& instance = instances_.at(name); !is_in_stable_group(name)) {
          if (instance.is_newcomer) give_up_on(instance, name + " joined no group");
          return;
        }
        instances_.at(name).is_newcomer = false;
        broker_.sequences.await([this] { return are_groups_fetching(broker_); }, time_to_fetch,
                                [later] {});
      });
}

bool Instances::is_in_stable_group(const std::string& instance) const {
  return std::ranges::any_of(broker_.groups.all(), [&](const auto& entry) {
    const Group& group = entry.second;
    return !group.is_rebalancing() && std::ranges::any_of(group.members(), [&](const auto& one) {
      const Member& member = one.second;
      return !member.played && member.informed && group.is_live(member) &&
             instance_of(member.client) == instance;
    });
  });
}

Instances::Ending Instances::note_ending(const std::string& name) {
  const auto found = instances_.find(name);
  if (found == instances_.end()) return Ending::harmless;
  Instance& instance = found->second;
  const bool restarts = is_supervised(instance.service);
  // A program may notice a crash and exit, in the moment before it is killed.
  if (!instance.crashed.empty() || (instance.is_stopping && restarts)) return Ending::harmless;
  if (instance.is_stopping) return Ending::for_good;
  ++exits_;
  instance.is_running = false;
  if (instance.is_newcomer) {
    give_up_on(instance, name + " ended before it joined, so the service may not run twice");
    return Ending::harmless;
  }
  if (!restarts) return Ending::for_good;

  const std::int64_t now = progress();
  const bool is_futile = std::exchange(instance.progress_at_exit, now) == now;
  instance.futile_starts = is_futile ? instance.futile_starts + 1 : 1;
  if (instance.futile_starts >= most_futile_starts && !broker_.rules.is_under_way())
    return Ending::at_every_start;
  forget(name);
  const Millis shortest{broker_.options.clock == ClockMode::virtual_time ? 1000 : 20};
  const Millis backoff = shortest * (1 << std::min(instance.futile_starts - 1, 4));
  instance.restart = broker_.pacing.after(backoff, [this, name, change = as_change({})] {
    broker_.journal.add({.kind = EventKind::action,
                         .extra = std::make_shared<EventExtra>(
                             EventExtra{.term = {"start_instance", {{"client", name}}}})});
    begin(InstanceChange::start, name, change);
  });
  return Ending::harmless;
}

std::int64_t Instances::progress() const {
  std::int64_t sum = 0;
  for (const auto& [id, group] : broker_.groups.all()) {
    for (const auto& [partition, committed] : group.offsets.all())
      sum += std::clamp<std::int64_t>(committed.offset, 0, INT32_MAX);
  }
  return sum;
}

void Instances::note_takeover(const std::string& from, const std::string& by) {
  const auto taker = instances_.find(by);
  if (taker == instances_.end() || taker->second.added_by == 0) return;
  const std::string loser = instance_of(from);
  if (loser.empty() || loser == by) return;
  give_up_on(taker->second,
             fmt::format("{} has an id of {}, so only one of them can run", by, loser));
}

void Instances::give_up_on(Instance& newcomer, const std::string& reason) {
  newcomer.is_newcomer = false;
  if (const int rule = std::exchange(newcomer.added_by, 0)) broker_.rules.abandon({rule}, reason);
}

// Unlike `advance`, this leaves the timers of everyone else alone.
void Instances::end_sessions(const std::function<bool(const Member&)>& is_gone) {
  for (auto& [id, group] : broker_.groups.all()) group.end_sessions(is_gone);
}

void Instances::restore(std::set<std::string>& clients) {
  for (const std::string& client : std::exchange(clients, {})) {
    if (broker_.clients.is_unheard(client)) broker_.clients.restore(client);
  }
}

bool Instances::awaits_restart() const {
  return std::ranges::any_of(instances_,
                             [](const auto& entry) { return !entry.second.crashed.empty(); });
}

bool Instances::needs_waits_to_end() const {
  return std::ranges::any_of(under_way_, [this](const auto& entry) {
    return services_[instances_.at(entry.second.instance).service].traits.shares_waits &&
           broker_.pacing.now() - entry.second.began >= usual_time_to_stop;
  });
}

}  // namespace mini_broker
