// explore_bench [rates|instances|command|bugs|fixed|memory|endurance [CASE|all [RUNS]]]
// Exits with 1 at a missed bug or a false alarm. With a case, it lists each schedule.
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include <fmt/format.h>

#include "examples/explore/cases/cases.hpp"

namespace {

using namespace mini_broker;
using namespace std::chrono_literals;

double seconds(std::chrono::microseconds time) {
  return std::chrono::duration<double>(time).count();
}

double cpu_ms() { return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Those that are over in a moment.
Faults brief_faults() {
  return faults_named("graceful,eviction,leader_move,coordinator_move,lost_request,lost_reply");
}

struct Selection {
  std::string_view name = "all";
  std::size_t runs = 2000;

  [[nodiscard]] bool has(const Case& service) const {
    return name == "all" || name == service.name;
  }
  [[nodiscard]] auto lister() const {
    return [this](const RunResult& run, const Progress&) {
      if (name != "all")
        fmt::print("    {:.2f} s {} {}\n", seconds(run.took), name_of(run.outcome),
                   run.schedule.name);
    };
  }
};

// An at-least-once consumer that commits each record.
Runner plain_consumer(int records) {
  return runner_of([records](ExploredCluster& kafka) {
    kafka.create_topic("orders").append(numbered(records));
    kafka.perform(commit("billing", {"orders", 0}, Offset{0}));
    const Settings settings =
        support::with(kafka.client_config("billing-1"),
                      {{"group.id", "billing"}, {"enable.auto.commit", "false"}});
    Ledger ledger([](const support::Received&) { return true; });
    auto running = kafka.spawn([&](std::stop_token stop) {
      commit_errors_fatal({Version::fixed, settings, ledger, std::move(stop)});
    });
    kafka.eventually(drained("billing"));
  });
}

bool is_quiet(const Exploration& found) {
  if (found.passed()) return true;
  fmt::print("{}{}", describe(found.baseline), summary(found));
  for (const Problem& problem : found.problems) fmt::print("{}", describe(problem));
  return false;
}

bool rates(const Selection& /*only*/) {
  constexpr int records = 50;
  fmt::print(
      "\nSchedules a second, for a consumer that commits each of {} records. Alone, a run takes "
      "its\n"
      "CPU time and the client's own waits, which are its floor.\n",
      records);
  bool quiet = true;
  for (const Fault fault : brief_faults()) {
    double took_ms = 0;
    const double cpu_before = cpu_ms();
    const Exploration alone = explore_schedules(
        plain_consumer(records),
        {.faults = {fault}, .runs = 12, .parallel = 1, .on_result = [&](const auto& run, auto&) {
           took_ms += 1000 * seconds(run.took);
         }});
    const auto runs = static_cast<double>(alone.counts.done());
    const double cpu = (cpu_ms() - cpu_before) / (runs + 1);
    fmt::print("  {:<17} alone {:>5.0f} ms: CPU {:>3.0f}, floor {:>5.0f}", name_of(fault),
               took_ms / runs, cpu, std::max(took_ms / runs - cpu, 0.0));
    for (const std::size_t parallel : {0, 128}) {
      const Exploration found = explore_schedules(
          plain_consumer(records),
          {.faults = {fault}, .runs = 1000, .pairs = false, .parallel = parallel});
      fmt::print(" | up to {} at once: {:>5.1f}/s", found.parallel,
                 static_cast<double>(found.counts.done()) / seconds(found.took));
      quiet = is_quiet(found) && quiet;
    }
    fmt::print("\n");
  }
  return quiet;
}

void fill_six_partitions(Cluster& kafka) {
  const Topic orders = kafka.create_topic("orders", {.partitions = 6});
  for (int partition = 0; partition < 6; ++partition) orders.append(partition, numbered(4));
}

// Two at-least-once consumers that commit each record. Stock settings run on the virtual clock.
Runner two_instances(bool has_presets) {
  const auto body = [has_presets](ExploredCluster& kafka) {
    fill_six_partitions(kafka);
    const auto serve = [&](const Instance& self, const std::stop_token& stop) {
      support::Consumer consumer(
          support::with(has_presets ? kafka.client_config(self.name) : Settings{},
                        {{"bootstrap.servers", self.bootstrap},
                         {"group.id", "billing"},
                         {"auto.offset.reset", "earliest"},
                         {"enable.auto.commit", "false"}}));
      consumer.subscribe({"orders"});
      while (!stop.stop_requested()) {
        if (const auto record = consumer.poll(has_presets ? 10ms : 100ms)) consumer.commit(*record);
      }
    };
    const Scope running = kafka.spawn_instances("billing", {.count = 2}, serve);
    kafka.eventually(drained("billing"));
  };
  return runner_of(
      body, {.brokers = 3, .clock = has_presets ? ClockMode::manual : ClockMode::virtual_time});
}

bool instances(const Selection& only) {
  const std::size_t runs = std::min<std::size_t>(only.runs, 300);
  fmt::print("\nSchedules a second, for two instances on six partitions, in {} schedules\n", runs);
  bool quiet = true;
  for (const bool has_presets : {false, true}) {
    for (const bool is_brief : {true, false}) {
      const double cpu_before = cpu_ms();
      const Exploration found = explore_schedules(
          two_instances(has_presets), {.faults = is_brief ? brief_faults() : default_faults(),
                                       .runs = runs,
                                       .time = 1h,
                                       .on_result = only.lister()});
      const auto done = static_cast<double>(found.counts.done());
      fmt::print("  {:<15} {:<15} {:>5.1f}/s, {:>4.0f} ms of CPU each, {} diverged\n",
                 has_presets ? "presets," : "stock settings,",
                 is_brief ? "brief faults" : "default faults", done / seconds(found.took),
                 (cpu_ms() - cpu_before) / done, found.counts.diverged);
      quiet = is_quiet(found) && quiet;
    }
  }
  return quiet;
}

double cpu_ms_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto in_ms = [](timeval time) { return 1e3 * time.tv_sec + time.tv_usec / 1e3; };
  return in_ms(usage.ru_utime) + in_ms(usage.ru_stime);
}

bool command(const Selection& only) {
  const auto body = [](ExploredCluster& kafka) {
    fill_six_partitions(kafka);
    const Scope running = kafka.spawn_process_instances(
        "billing", {}, {"/usr/bin/python3", "tests/program/stock_service.py"});
    kafka.eventually(drained("billing"));
  };
  const double before_alone = cpu_ms_of_children();
  constexpr int runs_alone = 5;
  bool quiet = replay(runner_of(body), {.replays = runs_alone}).outcome == Outcome::passed;
  const double alone = (cpu_ms_of_children() - before_alone) / runs_alone;
  fmt::print(
      "\nCPU time of a schedule, ours and a stock Python consumer's, which alone takes {:.0f} ms\n",
      alone);
  for (const bool is_brief : {true, false}) {
    const double ours_before = cpu_ms();
    const double before = ours_before + cpu_ms_of_children();
    const Exploration found =
        explore_schedules(runner_of(body, {.brokers = 3, .clock = ClockMode::virtual_time}),
                          {.faults = is_brief ? brief_faults() : default_faults(),
                           .runs = std::min<std::size_t>(only.runs, 300),
                           .time = 1h});
    const auto runs = static_cast<double>(found.counts.done() + 1);
    const double each = (cpu_ms() + cpu_ms_of_children() - before) / runs;
    fmt::print("  {:<15} {:>4.0f} ms, {:.2f} times that; ours is {:.0f} ms\n",
               is_brief ? "brief faults" : "default faults", each, each / alone,
               (cpu_ms() - ours_before) / runs);
    quiet = is_quiet(found) && quiet;
  }
  return quiet;
}

// For a build with sanitizers. Each exploration has a seed of its own.
bool endurance(const Selection& only) {
  bool quiet = true;
  std::size_t done = 0;
  for (std::uint64_t seed = 1; done < only.runs && quiet; ++seed) {
    const Exploration found = explore_schedules(
        two_instances(true),
        {.faults = seed % 4 == 0 ? default_faults() : brief_faults(), .seed = seed});
    done += found.counts.done();
    fmt::print("  seed {}: {} schedules so far\n", seed, done);
    quiet = is_quiet(found);
  }
  return quiet;
}

bool bugs(const Selection& only) {
  fmt::print("\nTime to find, shrink and confirm each bug, with the default budget\n");
  bool all_found = true;
  for (const Case& service : cases()) {
    if (!only.has(service)) continue;
    const double cpu_before = cpu_ms();
    const Exploration found = explore_schedules(
        service.runner(Version::faulty), {.faults = service.faults, .on_result = only.lister()});
    fmt::print("  {:<32} {:>5.1f} s, {:>4.1f} s of CPU, {} schedules\n", service.name,
               seconds(found.took), (cpu_ms() - cpu_before) / 1000, found.counts.done());
    for (const Problem& problem : found.problems) {
      fmt::print("      {} ({}/{})\n", problem.smallest.schedule.name, problem.repeats,
                 problem.reruns);
      if (only.name != "all") fmt::print("{}{}", describe(problem), summary(found));
    }
    if (found.problems.empty())
      fmt::print("      MISSED. {}{}", describe(found.baseline), summary(found));
    all_found = all_found && !found.problems.empty();
  }
  return all_found;
}

bool fixed(const Selection& only) {
  fmt::print("\nThe fixed versions, in {} schedules each or as many as they have\n", only.runs);
  bool quiet = true;
  for (const Case& service : cases()) {
    if (!only.has(service)) continue;
    const Exploration found = explore_schedules(
        service.runner(Version::fixed),
        {.faults = service.faults, .runs = only.runs, .time = 1h, .on_result = only.lister()});
    fmt::print("  {:<32} {:>4} passed, {:>3} diverged, {} failed, {} stalled once, in {:.0f} s\n",
               service.name, found.counts.passed, found.counts.diverged, found.counts.failed,
               found.stalls, seconds(found.took));
    quiet = is_quiet(found) && quiet;
  }
  return quiet;
}

bool memory(const Selection& /*only*/) {
  fmt::print("\nPeak resident memory\n");
  const auto note_peak = [](const RunResult&, const Progress& progress) {
    if (progress.done() % 1000 != 0) return;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("  after {:>5} schedules: {} MiB\n", progress.done(), usage.ru_maxrss / 1024);
  };
  return is_quiet(explore_schedules(plain_consumer(10), {.faults = brief_faults(),
                                                         .runs = 10'000,
                                                         .time = 1h,
                                                         .parallel = 64,
                                                         .on_result = note_peak}));
}

}  // namespace

int main(int count, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  fmt::print("librdkafka {}, in this process\n", rd_kafka_version_str());
  // Memory comes first, since it reads the peak of the whole process.
  const std::pair<std::string_view, bool (*)(const Selection&)> parts[] = {
      {"memory", memory},   {"rates", rates}, {"instances", instances},
      {"command", command}, {"bugs", bugs},   {"fixed", fixed}};
  Selection only;
  if (count > 2) only.name = arguments[2];
  if (count > 3) only.runs = std::stoul(arguments[3]);
  if (count > 1 && std::string_view(arguments[1]) == "endurance") return endurance(only) ? 0 : 1;
  bool good = true;
  for (const auto& [name, run] : parts) {
    if (count == 1 || name == arguments[1]) good = run(only) && good;
  }
  return good ? 0 : 1;
}
