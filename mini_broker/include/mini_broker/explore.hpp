#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/cluster.hpp>
#include <mini_broker/faults.hpp>

// Runs one passing test again under each fault at each point. See docs/explore.md.
namespace mini_broker {

// The faults of one run. A scenario's rules make one: Schedule{name, scenario.rules}.
struct Schedule {
  // For example "eviction at about_to_commit(group billing, orders/0, record 4)".
  std::string name;
  // `after` counts within this list, from 1. Empty for the run without faults.
  std::vector<RuleSpec> rules;
  // One that does not always fail has to pass this often in a replay.
  int replays = 1;
};

// Statements to paste into a test whose cluster is called `kafka`.
std::string to_cpp(const Schedule& schedule);
std::string to_python(const Schedule& schedule);
std::string to_java(const Schedule& schedule);
std::string to_go(const Schedule& schedule);
// The scenario file, for `--scenario` and `--replay`.
std::string to_scenario(const Schedule& schedule);
// Reads the rules of a scenario file. Throws UsageError.
Schedule read_schedule(const std::filesystem::path& file);

enum class Outcome : std::uint8_t {
  passed,
  failed,
  // A fault did not strike. This says nothing about the code under test.
  diverged,
};

std::string_view name_of(Outcome outcome);

// Why a fault did not strike.
enum class Divergence : std::uint8_t {
  unreached,   // The run never got to its point.
  impossible,  // It could not be done there.
  held_back,   // The run stalled on the input that was kept back for it.
  unheard,     // The run ended before the service heard of it.
  unfinished,  // The test ended or ran out of time in the middle of it.
};

struct RunResult {
  Schedule schedule;
  Outcome outcome = Outcome::passed;
  // Why it failed or diverged. The first failure is the cause.
  std::vector<Failure> reasons;
  // It failed by getting no further.
  bool hung = false;
  // What the explorer did so that the run could go on, such as "advance(45000ms)".
  std::vector<std::string> healing;
  std::chrono::microseconds took{};
  // For a failure, how things stood then. The run without faults has them in any case.
  History history;
  Snapshot snapshot;
  Divergence divergence = Divergence::unreached;
};

// One run of one schedule, as the Runner sees it. Every method is thread-safe.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  [[nodiscard]] virtual const Schedule& schedule() const = 0;
  // Declares the schedule's rules on a fresh cluster, and heals their faults while `body` runs on
  // this thread. Call it once. An exception from `body` and the cluster's failures fail the run.
  virtual void run(Cluster& cluster, const std::function<void()>& body) = 0;
  // Failures have one cause if they have the same line, or without one the same kind and subject.
  // The first line of a reported failure's message stands in for a missing subject.
  virtual void fail(Failure failure) = 0;
  // Set when the run hangs, diverges or is cancelled. The cluster's waits then end by themselves.
  // Whatever else `body` waits for must end too, and what fails after that is not counted.
  [[nodiscard]] virtual std::stop_token abandoned() const = 0;

  // Lets the explorer crash this client, or with an empty name any client. After a crash it calls
  // `stop`, ends the old member's session and calls `start`, all on a thread of its own. Ending the
  // result waits for a restart that is under way.
  [[nodiscard]] virtual Scope restart_after_crash(std::string client, std::function<void()> stop,
                                                  std::function<void()> start) = 0;
};

// Makes a cluster and calls Trial::run with it. It is called on many threads at once. If it throws,
// the exploration ends and passes the exception on.
using Runner = std::function<void(Trial&)>;

struct Progress {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t diverged = 0;
  // How many schedules the budget allows, as far as is known.
  std::size_t expected = 0;

  [[nodiscard]] std::size_t done() const { return passed + failed + diverged; }
};

// A fault of the user's own. It is tried at each point at which its actions can be done.
struct OwnFault {
  std::string name;
  std::vector<Action> actions;
};

struct ExploreOptions {
  Faults faults = default_faults();
  // The budget: no schedule starts past either limit. Confirming and shrinking come on top.
  std::size_t runs = 300;
  std::chrono::milliseconds time = std::chrono::seconds{60};
  // No schedule starts once this many have failed.
  std::size_t max_failures = 20;
  // Whether pairs of faults, and other orders of messages, are mixed in.
  bool pairs = true;
  // Decides the order of the schedules, and so which of them a budget leaves out.
  std::uint64_t seed = 1;
  // Runs at once. 0 means 16 for each core, as far as the limit on open files allows.
  std::size_t parallel = 0;
  // This machine takes the schedules of shard `shard`, counted from 0.
  std::size_t shard = 0;
  std::size_t shards = 1;
  // A run in which nothing happens for this long, plus twice the longest pause of the run without
  // faults, is suspected of hanging. It fails only if it also hangs with twice that patience.
  std::chrono::milliseconds patience = std::chrono::seconds{2};
  // Called once for each schedule, one call at a time. Failures come last, once they are judged.
  std::function<void(const RunResult&, const Progress&)> on_result;
  // Abandons the runs under way and starts no more.
  std::stop_token cancel;
  std::vector<OwnFault> own_faults{};
};

// The failures that have one cause.
struct Problem {
  // The one with the fewest faults at the earliest point.
  RunResult smallest;
  // How often its schedule was run again, and how many of those runs failed in the same way.
  int reruns = 0;
  int repeats = 0;
  // How many of the explored schedules failed in this way, and their faults.
  std::size_t schedules = 0;
  Faults faults;
};

struct Coverage {
  std::size_t planned = 0;
  std::size_t run = 0;
  // Those that were run and did not diverge.
  std::size_t struck = 0;
};

// A schedule that was run, or a single fault that the budget left out.
struct PlannedSchedule {
  std::string name;
  // Of its first fault. `event` is the point's sequence in the run without faults, or 0.
  Fault fault{};
  Point point;
  std::int64_t event = 0;
  // One fault, with the usual order of messages.
  bool is_single = true;
  std::optional<Outcome> outcome{};
  // Why it failed or diverged, and for a failure its place in `problems`.
  std::string reason{};
  std::optional<std::size_t> problem{};
};

struct Exploration {
  // The run without faults. Unless it passed, nothing else was run.
  RunResult baseline;
  std::vector<Problem> problems;
  Progress counts;
  // The points of the baseline, and how many of them a long history left without a schedule.
  std::size_t points = 0;
  std::size_t points_left_out = 0;
  // Schedules that were not planned because they equal another.
  std::size_t equivalent = 0;
  // Of this shard.
  std::map<Fault, Coverage> singles;
  Coverage pairs;
  // Runs that seemed to hang, and did not when they were run again with more patience.
  std::size_t stalls = 0;
  std::size_t parallel = 0;
  std::chrono::microseconds took{};
  bool cancelled = false;
  // If not empty, why the exploration shows nothing: no client connected, no fault fits, or
  // the schedules of some fault never got to their points.
  std::string inconclusive;
  // Single faults that were run again with messages in another order.
  Coverage orders{};
  // The faults that were not asked for, and those that fit nowhere, each with what it needs.
  Faults off{};
  std::map<Fault, std::string> unfit{};
  std::map<Divergence, std::size_t> divergences{};
  // Set unless faults lasted as long as in production: how long a node was down, and writes failed.
  struct Shortened {
    std::chrono::milliseconds node_down;
    std::chrono::milliseconds outage;
  };
  std::optional<Shortened> shortened{};
  // The single faults in the order of their points, and then the others.
  std::vector<PlannedSchedule> schedules{};

  [[nodiscard]] bool passed() const {
    return baseline.outcome == Outcome::passed && problems.empty() && inconclusive.empty() &&
           !cancelled;
  }
};

// Throws UsageError for bad options.
Exploration explore_schedules(const Runner& runner, const ExploreOptions& options = {});

// Runs one schedule on this thread, with healing, until it fails or has had its `replays`. In real
// time only the test's own timeouts end a hang.
RunResult replay(const Runner& runner, Schedule schedule, std::stop_token cancel = {});

// What was covered and what was left out. These three texts end in a newline.
std::string summary(const Exploration& exploration);
// The schedule, its reasons and, for a failure, its timeline.
std::string describe(const RunResult& result);
// The same, with whether it repeats and the rules to paste.
std::string describe(const Problem& problem, std::string (*as_code)(const Schedule&) = to_cpp);

// All of it as one HTML file. See docs/timeline.md.
std::string exploration_page(const Exploration& found, const std::string& title = "mini-broker");

// Writes the schedule as a scenario file, and makes its folder. Throws std::runtime_error.
void save_schedule(const Schedule& schedule, const std::filesystem::path& file);

}  // namespace mini_broker
