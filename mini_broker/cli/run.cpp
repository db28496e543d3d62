// The options of `run` and `explore`.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "mini_broker/base/environment.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/cli/broker_settings.hpp"
#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/cli/runs/exploring.hpp"
#include "mini_broker/cli/runs/single_run.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runs/artifacts.hpp"

namespace mini_broker::cli {
namespace {

constexpr std::chrono::seconds usual_timeout{60};
// Time for the longest of Kafka's own timeouts, and to recover from it.
constexpr std::chrono::minutes usual_virtual_timeout{15};

constexpr const char* job_help = R"(
The command gets KAFKA_BOOTSTRAP_SERVERS, SCHEMA_REGISTRY_URL, MINI_BROKER_CONTROL, and in
MINI_BROKER_RUN_DIR an empty folder for its state. A CONDITION is JSON, or short like drained:GROUP
and committed:group=G,topic=T,partition=0,record=9. A TIME is like 500ms, 30s or 2m.
)";

struct JobArguments {
  ClusterArguments cluster;
  CommandPlan job;
  const CLI::Option* command = nullptr;
  std::vector<std::string> until;
  std::optional<std::string> checks;
  std::string junit_file;
  std::string artifacts;
  std::size_t max_events = ClusterOptions{}.max_events;
};

struct ExploreArguments : JobArguments {
  ExploreOptions options;
  std::string faults = "default";
  std::vector<std::string> own_faults;
  std::optional<std::string> pact;
  std::optional<std::string> pact_folder;
  std::string consumer_version;
  bool no_pairs = false;
  std::optional<std::string> shard;
  std::string replay_file;
  std::string test;
  std::string language;
  bool stdio = false;
};

void add_job_options(CLI::App& app, JobArguments& arguments, const char* timeout_help) {
  CommandPlan& job = arguments.job;
  arguments.command = app.add_option("COMMAND")
                          ->description("The program and its arguments, after --")
                          ->expected(1, -1)
                          ->allow_extra_args();
  app.add_option("--until", arguments.until, "Send SIGTERM once this holds; may be repeated")
      ->type_name("CONDITION")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--check", [&arguments](const std::string& list) { arguments.checks = list; },
         "The checks that give the verdict: default, all, or names")
      ->type_name("LIST");
  app.add_option("--verify", job.verify, "A shell command that gives the verdict afterwards")
      ->type_name("COMMAND");
  add_time_option(app, "--timeout", job.timeout, timeout_help);
  add_time_option(app, "--stop-timeout", job.stop_timeout,
                  "Fail if stopping after SIGTERM takes longer (default 10s)");
  add_number_option(app, "--instances", job.instances,
                    "Run this many copies, each with its name in MINI_BROKER_INSTANCE", 1);
  app.add_flag("--restart-on-exit", job.restart_on_exit,
               "Start a copy again when it exits, as a supervisor would")
      ->needs("--until");
  add_number_option(
      app, "--max-events", arguments.max_events,
      fmt::format("Keep this many of a run's latest events (default {})", arguments.max_events),
      std::size_t{1});
  app.add_option("--junit", arguments.junit_file, "Write a JUnit XML report")->type_name("FILE");
  app.add_option("--artifacts", arguments.artifacts,
                 "For a failure's page and schedule (default $MINI_BROKER_ARTIFACTS, or artifacts)")
      ->type_name("DIR");
}

ClusterPlan cluster_of(const JobArguments& arguments) {
  ClusterPlan plan = plan_cluster(arguments.cluster);
  plan.options.max_events = arguments.max_events;
  use_free_local_ports(plan.options);
  return plan;
}

CommandPlan job_of(const JobArguments& arguments) {
  CommandPlan job = arguments.job;
  job.command = arguments.command->results();
  for (std::string& word : job.command) {
    if (word.starts_with(verbatim_mark)) word.erase(0, 1);
  }
  for (const std::string& text : arguments.until)
    job.until.push_back(json::at_place("--until", [&] { return parse_condition(text); }));
  job.virtual_timeout = job.timeout.value_or(usual_virtual_timeout);
  const bool has_no_verdict = !job.until.empty() && job.verify.empty();
  if (arguments.checks || has_no_verdict) {
    job.checks = json::at_place("--check", [&] {
      return runs::checks_named(split(arguments.checks.value_or("default"), ','));
    });
  }
  return job;
}

std::filesystem::path artifacts_of(const JobArguments& arguments, const std::string& test = {}) {
  if (!arguments.artifacts.empty()) return arguments.artifacts;
  if (test.empty()) return runs::artifacts_root();
  return std::filesystem::absolute(runs::artifacts_root() / runs::folder_name(test));
}

// The command must not see it: a GoogleTest program would skip tests, or replay on its own.
std::optional<std::string> take_variable(const char* name) {
  const std::string text = environment_variable(name);
  ::unsetenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text.empty() ? std::nullopt : std::optional(text);
}

void choose_shard(const std::optional<std::string>& given, ExploreOptions& options) {
  const auto index = take_variable("GTEST_SHARD_INDEX");
  const auto total = take_variable("GTEST_TOTAL_SHARDS");
  // This file tells a test runner that the variables were understood.
  if (const auto file = take_variable("GTEST_SHARD_STATUS_FILE"); file && !std::ofstream(*file))
    refuse("GTEST_SHARD_STATUS_FILE: cannot write {}", *file);
  if (given) {
    const std::vector<std::string> parts = split(*given, '/');
    if (parts.size() != 2) refuse("--shard: expected INDEX/COUNT, found {}", json::quote(*given));
    options.shards = parse_number<std::size_t>("--shard COUNT", parts[1], 1);
    options.shard = parse_number<std::size_t>("--shard INDEX", parts[0], 0, options.shards - 1);
  } else if (index || total) {
    options.shards = parse_number<std::size_t>("GTEST_TOTAL_SHARDS", total.value_or(""), 1);
    options.shard =
        parse_number<std::size_t>("GTEST_SHARD_INDEX", index.value_or(""), 0, options.shards - 1);
  }
}

OwnFault parse_own_fault(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) refuse("expected NAME=ACTIONS, found {}", json::quote(text));
  const json::Json actions = json::parse(text.substr(equals + 1));
  return {text.substr(0, equals), json::Input(actions).list(json::read_action)};
}

ExploreOptions explore_options_of(const ExploreArguments& arguments, std::uint64_t seed) {
  // A process costs more than a thread's consumer does, and a caller may have only one thread.
  constexpr std::size_t commands_per_core = 4;
  ExploreOptions options = arguments.options;
  options.faults = json::at_place("--faults", [&] { return faults_named(arguments.faults); });
  for (const std::string& text : arguments.own_faults)
    options.own_faults.push_back(json::at_place("--fault", [&] { return parse_own_fault(text); }));
  options.pairs = !arguments.no_pairs;
  options.seed = seed;
  if (options.parallel == 0) {
    options.parallel =
        arguments.stdio ? 1 : commands_per_core * std::max(std::thread::hardware_concurrency(), 1U);
  }
  choose_shard(arguments.shard, options);
  return options;
}

auto code_writer(const std::string& language) {
  if (language == "json") return &to_scenario;
  if (language == "cpp") return &to_cpp;
  if (language == "python") return &to_python;
  if (language == "java") return &to_java;
  if (language == "go") return &to_go;
  refuse("--language: expected json, cpp, python, java or go, found {}", json::quote(language));
}

ExploreRequest request_of(const ExploreArguments& arguments) {
  ExploreRequest request{.plan = cluster_of(arguments),
                         .job = job_of(arguments),
                         .junit_file = arguments.junit_file,
                         .artifacts = artifacts_of(arguments, arguments.test),
                         .test = arguments.test,
                         .as_code = code_writer(!arguments.language.empty() ? arguments.language
                                                : arguments.stdio           ? "cpp"
                                                                            : "json")};
  if (request.job.command.empty() != arguments.stdio)
    refuse("explore needs either a command after --, or --stdio");
  if (!arguments.cluster.tls_dir.empty())
    refuse("--tls-dir: each run has a CA of its own, which GET /v1/client-config names");
  request.options = explore_options_of(arguments, request.plan.options.seed);
  const std::string from_variable = take_variable("MINI_BROKER_REPLAY").value_or("");
  const std::string& file = arguments.replay_file.empty() ? from_variable : arguments.replay_file;
  if (!file.empty()) request.replay = read_schedule(file);
  if (arguments.pact) {
    const auto [topic, path] = topic_and_path("--pact", *arguments.pact);
    request.pact = pact::Pact::load(path);
    request.pact_topic = topic;
    if (!arguments.consumer_version.empty())
      request.pact = request.pact->with_version(arguments.consumer_version);
    if (arguments.pact_folder) {
      if (request.replay) refuse("--pact-folder: a replay cannot verify a pact's delivery");
      if (request.pact->version().empty())
        refuse("--pact-folder: the pact has no version, so give --consumer-version");
      request.pact_folder.emplace(*arguments.pact_folder);
    }
  }
  request.job.may_crash =
      request.replay || std::ranges::any_of(split(arguments.faults, ','), [](const auto& name) {
        return faults_named(name) == Faults{Fault::crash};
      });
  request.job.quiet = !request.replay;
  request.job.timeout = request.job.timeout.value_or(usual_timeout);
  return request;
}

}  // namespace

Command run_command(CLI::App& app) {
  const auto arguments = std::make_shared<JobArguments>();
  add_job_options(app, *arguments, "Fail if the run takes longer (default 60s with --until)");
  app.add_flag("--allow-idle", arguments->job.allow_idle,
               "Let a command pass that consumes and produces nothing");
  add_cluster_options(app, arguments->cluster);
  app.footer(std::string(job_help) + R"(
Examples:
  mini-broker run --topic orders:3 -- pytest tests/
  mini-broker run --scenario eviction.json --until drained:billing -- ./billing-service)");
  return [arguments] {
    CommandPlan job = job_of(*arguments);
    if (job.command.empty()) refuse("run needs a command after --");
    if (!job.until.empty() && !job.timeout) job.timeout = usual_timeout;
    return run_once(job, cluster_of(*arguments), arguments->junit_file, artifacts_of(*arguments));
  };
}

Command explore_command(CLI::App& app) {
  const auto arguments = std::make_shared<ExploreArguments>();
  ExploreOptions& options = arguments->options;
  constexpr std::size_t one = 1;
  add_job_options(app, *arguments, "Fail a run that takes longer (default 60s)");
  app.add_option("--faults", arguments->faults,
                 "default, graceful, or names, such as default,lost_commit")
      ->type_name("LIST");
  app.add_option("--fault", arguments->own_faults,
                 "Also try these actions, a JSON list, at each point; may be repeated")
      ->type_name("NAME=ACTIONS")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--pact", [arguments](const std::string& text) { arguments->pact = text; },
         "Make the topic from a pact's examples, and try the faults that it tolerates")
      ->type_name("TOPIC=FILE")
      ->excludes("--faults");
  app.add_option_function<std::string>(
         "--pact-folder", [arguments](const std::string& path) { arguments->pact_folder = path; },
         "Record the result there, for can-i-deploy")
      ->type_name("DIR")
      ->needs("--pact");
  app.add_option("--consumer-version", arguments->consumer_version,
                 "The version to record it under, if the pact has none")
      ->needs("--pact-folder");
  add_number_option(app, "--runs", options.runs,
                    fmt::format("Start at most this many schedules (default {})", options.runs),
                    one);
  add_time_option(
      app, "--time", options.time,
      fmt::format("Start no schedule after this (default {}s)", options.time.count() / 1000));
  add_number_option(app, "--max-failures", options.max_failures,
                    fmt::format("Stop once this many failed (default {})", options.max_failures),
                    one);
  app.add_flag("--no-pairs", arguments->no_pairs, "Try only one fault at a time");
  add_time_option(app, "--patience", options.patience,
                  fmt::format("Suspect a hang after this much more quiet than usual (default {}s)",
                              options.patience.count() / 1000));
  add_number_option(app, "--parallel", options.parallel,
                    "Runs at once (default 4 for each core, or 1 with --stdio)", one);
  app.add_option_function<std::string>(
         "--shard", [arguments](const std::string& text) { arguments->shard = text; },
         "Take only this share of the schedules, counted from 0")
      ->type_name("INDEX/COUNT");
  app.add_option("--replay", arguments->replay_file, "Run only this saved schedule")
      ->type_name("FILE");
  app.add_option("--test", arguments->test,
                 "The test's name, for its pages and folder of artifacts")
      ->type_name("NAME");
  app.add_option("--language", arguments->language,
                 "Of the rules to paste: json (default), cpp, python, java or go")
      ->type_name("NAME");
  app.add_flag("--stdio", arguments->stdio, "The caller does each run, and speaks JSON Lines")
      ->excludes("--until", "--check", "--verify", "--stop-timeout", "--instances");
  // Leaders and coordinators need somewhere to move to, and a slow machine must evict nobody.
  arguments->cluster.usual_brokers = 3;
  arguments->cluster.clock = "virtual";
  add_cluster_options(app, arguments->cluster);
  app.footer(std::string(job_help) + R"(
Examples:
  mini-broker explore --records orders=orders.jsonl -- ./billing-test
  mini-broker explore --records orders=orders.jsonl --instances 2 \
      --until drained:billing --verify ./check-ledger -- ./billing-service
  mini-broker explore --records orders=orders.jsonl --replay artifacts/schedule-1.json -- ./billing-test)");
  return [arguments, clock = app.get_option("--clock")] {
    // The caller's own threads cannot be on the virtual clock.
    if (arguments->stdio && clock->empty()) arguments->cluster.clock = "manual";
    return explore_job(request_of(*arguments));
  };
}

}  // namespace mini_broker::cli
