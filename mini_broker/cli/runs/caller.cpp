#include "mini_broker/cli/runs/caller.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/server.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runs/explore/attempt.hpp"
#include "mini_broker/runs/job.hpp"

namespace mini_broker::cli {
namespace {

using json::Json;

Json write_counts(const Progress& counts) {
  return {{"passed", counts.passed},
          {"failed", counts.failed},
          {"diverged", counts.diverged},
          {"expected", counts.expected}};
}

Json write_schedule(const Schedule& schedule) {
  Json rules = Json::array();
  for (const RuleSpec& rule : schedule.rules) rules.push_back(json::write_rule(rule));
  return {{"name", json::encode_prose(schedule.name)}, {"rules", std::move(rules)}};
}

Json write_run(const RunResult& run) {
  return {{"schedule", write_schedule(run.schedule)},
          {"outcome", name_of(run.outcome)},
          {"reasons", json::write_failures(run.reasons)}};
}

}  // namespace

Caller::Caller(std::stop_source stop)
    : lines_(std::move(stop)),
      listening_(lines_.listen([this](const Json& line) { take(line); })) {}

void Caller::take(const Json& line) {
  const json::Input input(line);
  const bool is_call = input.find("call").has_value();
  if (!is_call) input.allow_only({"id", "failures", "stopped"});
  const std::lock_guard lock(mutex_);
  const auto trial = open_.find(input.at("id").small_number(1));
  const bool is_open = trial != open_.end() && !trial->second.answer;
  if (is_call && is_open) return trial->second.calls->take(line);
  if (is_call)
    return lines_.send("reply",
                       {{"ref", input.at("ref").small_number(1)}, {"error", "the trial is over"}});
  if (!is_open) input.at("id").refuse_all_but("the id of a trial that has no answer yet");
  if (const auto stopped = input.find("stopped"); stopped && !input.find("failures")) {
    trial->second.stopped = stopped->flag();
  } else {
    trial->second.answer = input.at("failures").list(json::read_failure);
  }
  changed_.notify_all();
}

bool Caller::await_answer(int id, const std::stop_token& stop, std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, stop, limit, [&] { return open_.at(id).answer.has_value(); });
}

bool Caller::await_stopped(int id, std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  Open& trial = open_.at(id);
  changed_.wait_for(lock, lines_.closed(), limit, [&] { return trial.stopped || trial.answer; });
  return std::exchange(trial.stopped, false);
}

void Caller::run(const ClusterPlan& plan, std::chrono::milliseconds timeout, bool crashes_all,
                 Trial& trial) {
  const std::unique_ptr<Cluster> cluster = start_cluster(plan);
  control::Server control(*cluster, 0);
  plan.schemas.apply(control.registry());
  const auto contracts = plan.contracts.bind(*cluster);
  if (*cluster->options().debug) timeout = std::chrono::years{1};
  FixtureCalls calls(*cluster, control.url(), lines_);
  const int id = ++last_id_;
  {
    const std::lock_guard lock(mutex_);
    open_[id].calls = &calls;
  }
  const Scope registered([&] {
    const std::lock_guard lock(mutex_);
    open_.erase(id);
  });
  bool stopped = false;
  const auto crash = [&] {
    calls.crash_programs();
    lines_.send("crash", {{"id", id}});
    stopped = await_stopped(id, timeout);
  };
  const auto restart = [&] {
    calls.restart_programs();
    if (stopped) lines_.send("restart", {{"id", id}});
  };
  trial.run(*cluster, [&] {
    Scope restarts = crashes_all ? trial.restart_after_crash("", crash, restart) : Scope([] {});
    lines_.send("trial", {{"id", id},
                          {"bootstrap", cluster->bootstrap()},
                          {"control", control.url()},
                          {"registry", control.registry_url()},
                          {"schedule", write_schedule(trial.schedule())}});
    if (!await_answer(id, trial.abandoned(), timeout)) {
      if (!trial.abandoned().stop_requested()) {
        cluster->report_failure(
            exploring::at_real_limit(runs::timeout_failure(*cluster, timeout, "the test to end")));
      }
      const Shutdown closing = cluster->let_clients_stop(Gates::open);
      lines_.send("abandoned", {{"id", id}});
      // However short a run may be, closing a client takes what it takes.
      const auto limit = std::max<std::chrono::milliseconds>(timeout, std::chrono::minutes{1});
      if (!await_answer(id, lines_.closed(), limit) && !lines_.closed().stop_requested()) {
        lines_.refuse(fmt::format("trial {} was abandoned, and still has no answer", id));
      }
    }
    restarts.end();
    std::unique_lock lock(mutex_);
    std::vector<Failure> failures = open_.at(id).answer.value_or(std::vector<Failure>{});
    lock.unlock();
    for (Failure& failure : failures) trial.fail(std::move(failure));
  });
}

void Caller::report(const RunResult& result, const Progress& progress) {
  Json fields = write_run(result);
  fields["counts"] = write_counts(progress);
  lines_.send("result", std::move(fields));
}

void Caller::conclude(const exploring::Conclusion& conclusion) {
  lines_.throw_if_refused();
  Json problems = Json::array();
  for (const exploring::ReportedProblem& problem : conclusion.problems) {
    Json& fields = problems.emplace_back(write_run(problem.run));
    fields["text"] = json::encode_prose(problem.text);
    if (!problem.file.empty()) fields["file"] = json::encode_prose(problem.file);
  }
  lines_.send("done", {{"passed", conclusion.passed},
                       {"counts", write_counts(conclusion.counts)},
                       {"summary", json::encode_prose(conclusion.summary)},
                       {"problems", std::move(problems)}});
}

}  // namespace mini_broker::cli
