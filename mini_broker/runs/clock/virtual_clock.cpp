#include "mini_broker/runs/virtual_clock.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/runs/clock/conductor.hpp"
#include "mini_broker/runs/clock/hooks_library.hpp"
#include "mini_broker/runtime/net/pollers.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

// Defined only in a program that links mini_broker::virtual_time.
extern "C" __attribute__((weak)) const mini_broker::virtual_time::LinkedHooks*
mini_broker_linked_hooks();

namespace mini_broker::virtual_time {
namespace {

// A process that is itself on a virtual clock stays on that one, with its clusters and children.
bool asks_for_it(const Cluster& cluster) {
  return cluster.options().clock == ClockMode::virtual_time &&
         std::getenv(page_variable) == nullptr;  // NOLINT(concurrency-mt-unsafe)
}

bool is_possible() {
  static const bool possible = can_watch_threads();
  return possible;
}

Conductor* running_conductor(const Cluster& cluster) {
  return static_cast<Conductor*>(Runtime::of(cluster).driver());
}

Conductor* conductor_of(Cluster& cluster) {
  start(cluster);
  return running_conductor(cluster);
}

// In memory, so that it needs no folder from which programs may run, and nothing is left behind.
std::string hooks_path() {
  static const int file = [] {
    Descriptor made(memfd_create("mini-broker-hooks", MFD_CLOEXEC));
    const std::span bytes = hooks_library();
    if (made.get() < 0 || ::write(made.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
      throw std::runtime_error("cannot start the virtual clock: " + explain(errno));
    return made.release();
  }();
  return path_for_others(file);
}

void put_first(ProcessOptions& process, const char* name, const std::string& value) {
  const char* inherited =
      process.inherits_environment ? std::getenv(name) : nullptr;  // NOLINT(concurrency-mt-unsafe)
  std::string& list =
      process.environment.try_emplace(name, inherited == nullptr ? "" : inherited).first->second;
  list = list.empty() ? value : value + ':' + list;
}

std::string describe(Hindrance hindrance) {
  switch (hindrance.kind) {
    case Hindrance::Kind::work:
      return "a thread worked or spun without a pause";
    case Hindrance::Kind::short_timers:
      return "a thread woke so often that jumps were slower";
    case Hindrance::Kind::server:
      return "the service waited for a server that is not on the clock";
    case Hindrance::Kind::timer:
      return "a timer that sends a signal was running, as from alarm() or the timeout command";
    case Hindrance::Kind::lock:
      return "a thread waited for a lock or for a thread that is not on the clock";
    case Hindrance::Kind::unknown_call:
      break;
  }
  return "a thread waited in a way that the clock does not know" +
         (hindrance.call < 0 ? "" : fmt::format(" (system call {})", hindrance.call));
}

// Names the greatest hindrance, if it cost enough time for someone to wonder.
std::string why_real_pace(Conductor& conductor) {
  constexpr Nanos worth_telling = 2 * second;
  const std::map<Hindrance, Nanos> times = conductor.time_hindered();
  const auto worst = std::ranges::max_element(times, {}, [](auto& one) { return one.second; });
  if (worst == times.end() || worst->second < worth_telling) return {};
  return fmt::format("The virtual clock kept to the real pace for {} s, while {}.",
                     worst->second / second, describe(worst->first));
}

}  // namespace

void start(Cluster& cluster) {
  if (!asks_for_it(cluster) || !is_possible()) return;
  Runtime::of(cluster).drive([&](Micros now, Micros wall_start) {
    return std::make_unique<Conductor>(now, wall_start, cluster.options().seed);
  });
}

void add_variables(Cluster& cluster, ProcessOptions& process) {
  Conductor* conductor = conductor_of(cluster);
  if (conductor == nullptr) return;
  process.environment[page_variable] = conductor->page().path();
  put_first(process, "LD_PRELOAD", hooks_path());
  // AddressSanitizer would refuse to come second.
  put_first(process, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

void add_process(Cluster& cluster, int process) {
  if (Conductor* conductor = conductor_of(cluster)) conductor->add_process(process);
}

void remove_process(Cluster& cluster, int process) {
  Conductor* conductor = running_conductor(cluster);
  if (conductor == nullptr) return;
  Runtime::of(cluster).pollers().add_news();
  conductor->remove_process(process);
}

std::function<void()> add_thread(Cluster& cluster) {
  if (!asks_for_it(cluster)) return [] {};
  if (&mini_broker_linked_hooks == nullptr) {
    refuse(
        "a thread can be on the virtual clock only in a program that links "
        "mini_broker::virtual_time");
  }
  const LinkedHooks& hooks = *mini_broker_linked_hooks();
  Conductor* conductor = hooks.are_usable() ? conductor_of(cluster) : nullptr;
  ThreadSlot* slot = conductor == nullptr ? nullptr : conductor->add_thread();
  if (slot == nullptr) return [] {};
  return [&hooks, &page = *conductor->page(), slot] { hooks.enter(page, *slot); };
}

Progress progress_of(const Cluster& cluster) {
  Conductor* conductor = running_conductor(cluster);
  if (conductor == nullptr) return {};
  return {.now = conductor->now(),
          .at_real_pace = Micros{conductor->time_flowed() / microsecond},
          .jumped = Micros{conductor->time_jumped() / microsecond},
          .steps = conductor->steps()};
}

std::string why_real_time(const Cluster& cluster) {
  if (!asks_for_it(cluster)) return {};
  if (!is_possible())
    return "Ran in real time: the virtual clock needs to see threads in /proc, and cannot here.";
  Conductor* conductor = running_conductor(cluster);
  if (conductor == nullptr) return {};
  if (!Runtime::of(cluster).has_heard_strangers()) return why_real_pace(*conductor);
  return fmt::format(
      "Ran {}in real time: the virtual clock cannot reach a client that is in Go, is linked "
      "statically, or was started apart from it.",
      has_reached_nobody(cluster) ? "" : "partly ");
}

bool has_reached_nobody(const Cluster& cluster) {
  if (!asks_for_it(cluster)) return false;
  Conductor* conductor = running_conductor(cluster);
  return conductor == nullptr ||
         (Runtime::of(cluster).has_heard_strangers() && !Runtime::of(cluster).has_heard_members());
}

}  // namespace mini_broker::virtual_time
