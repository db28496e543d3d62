#include "mini_broker/cli/runs/caller.hpp"

#include <unistd.h>

#include <array>
#include <condition_variable>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/server.hpp"
#include "mini_broker/model/json/forms.hpp"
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
  Json reasons = Json::array();
  for (const auto& [message, where, kind, subject, rule] : run.reasons) {
    Json& reason = reasons.emplace_back(Json{{"message", json::encode_prose(message)}});
    if (where.line != 0) reason.update({{"file", where.file}, {"line", where.line}});
  }
  return {{"schedule", write_schedule(run.schedule)},
          {"outcome", name_of(run.outcome)},
          {"reasons", std::move(reasons)}};
}

}  // namespace

// A read cannot be interrupted portably, so the reading thread is never joined and shares this.
class Caller::Channel {
 public:
  struct Open {
    std::optional<std::vector<Failure>> answer;
    bool stopped = false;
  };

  explicit Channel(std::stop_source stop) : stop_(std::move(stop)) {}

  void listen() {
    try {
      read_lines();
    } catch (const UsageError& error) {
      return refuse_input(fmt::format("standard input, line {}: {}", line_number_, error.what()));
    }
    stop_.request_stop();
  }

  void send(const char* event, Json fields) {
    fields["event"] = event;
    const std::lock_guard lock(output_mutex_);
    if (!(std::cout << json::compact(fields) << '\n' << std::flush)) stop_.request_stop();
  }

  int open() {
    const std::lock_guard lock(mutex_);
    open_[++last_id_];
    return last_id_;
  }

  std::vector<Failure> close(int id) {
    const std::lock_guard lock(mutex_);
    return open_.extract(id).mapped().answer.value_or(std::vector<Failure>{});
  }

  // Each is false if `stop` or the end of the time comes first.
  bool await_answer(int id, const std::stop_token& stop, std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, stop, limit, [&] { return open_.at(id).answer.has_value(); });
  }
  bool await_stopped(int id, const std::stop_token& stop, std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    Open& trial = open_.at(id);
    changed_.wait_for(lock, stop, limit, [&] { return trial.stopped || trial.answer; });
    return std::exchange(trial.stopped, false);
  }

  void refuse_input(const std::string& reason) {
    {
      const std::lock_guard lock(mutex_);
      if (refusal_.empty()) refusal_ = reason;
    }
    stop_.request_stop();
  }

  void throw_if_refused() {
    const std::lock_guard lock(mutex_);
    if (!refusal_.empty()) throw UsageError(refusal_);
  }

  [[nodiscard]] std::stop_token cancelled() const { return stop_.get_token(); }

 private:
  void read_lines() {
    std::string line;
    std::array<char, std::size_t{1} << 16> chunk{};
    for (ssize_t size = 0; (size = ::read(STDIN_FILENO, chunk.data(), chunk.size())) > 0;) {
      for (const char letter : std::string_view(chunk.data(), size)) {
        line += letter;
        if (letter != '\n' && line.size() <= json::max_document_bytes) continue;
        if (line.find_first_not_of(" \t\r\n") != std::string::npos) take(line);
        line.clear();
        ++line_number_;
      }
    }
  }

  void take(const std::string& line) {
    const Json document = json::parse(line);
    const json::Input input(document);
    input.allow_only({"id", "failures", "stopped"});
    const std::lock_guard lock(mutex_);
    const auto trial = open_.find(input.at("id").small_number(1));
    if (trial == open_.end() || trial->second.answer)
      input.at("id").refuse_all_but("the id of a trial that has no answer yet");
    if (const auto stopped = input.find("stopped"); stopped && !input.find("failures")) {
      trial->second.stopped = stopped->flag();
    } else {
      trial->second.answer =
          input.at("failures").list([this](const json::Input& item) { return read_failure(item); });
    }
    changed_.notify_all();
  }

  Failure read_failure(const json::Input& input) {
    input.allow_only({"message", "file", "line"});
    Failure failure{input.at("message").text()};
    if (const auto line = input.find("line"))
      failure.where = {files_.insert(input.at("file").text()).first->c_str(),
                       line->small_number(1)};
    return failure;
  }

  std::stop_source stop_;
  std::size_t line_number_ = 1;
  std::mutex output_mutex_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int, Open> open_;
  int last_id_ = 0;
  // A failure only points to the name of its file.
  std::set<std::string> files_;
  std::string refusal_;
};

Caller::Caller(std::stop_source stop) : channel_(std::make_shared<Channel>(std::move(stop))) {
  std::thread([channel = channel_] { channel->listen(); }).detach();
}

void Caller::run(const ClusterPlan& plan, std::chrono::milliseconds timeout, Trial& trial) {
  const std::unique_ptr<Cluster> cluster = start_cluster(plan);
  const control::Server control(*cluster, 0);
  const auto contracts = plan.contracts.bind(*cluster);
  if (*cluster->options().debug) timeout = std::chrono::years{1};
  Channel& channel = *channel_;
  const int id = channel.open();
  bool stopped = false;
  const auto crash = [&] {
    channel.send("crash", {{"id", id}});
    stopped = channel.await_stopped(id, channel.cancelled(), timeout);
  };
  const auto restart = [&] {
    if (stopped) channel.send("restart", {{"id", id}});
  };
  trial.run(*cluster, [&] {
    Scope restarts = trial.restart_after_crash("", crash, restart);
    channel.send("trial", {{"id", id},
                           {"bootstrap", cluster->bootstrap()},
                           {"control", control.url()},
                           {"registry", control.registry_url()},
                           {"schedule", write_schedule(trial.schedule())}});
    if (!channel.await_answer(id, trial.abandoned(), timeout)) {
      if (!trial.abandoned().stop_requested())
        cluster->report_failure(runs::timeout_failure(*cluster, timeout, "the test to end"));
      const Shutdown closing = cluster->let_clients_stop(Gates::open);
      channel.send("abandoned", {{"id", id}});
      // However short a run may be, closing a client takes what it takes.
      const auto limit = std::max<std::chrono::milliseconds>(timeout, std::chrono::minutes{1});
      if (!channel.await_answer(id, channel.cancelled(), limit) &&
          !channel.cancelled().stop_requested()) {
        channel.refuse_input(fmt::format("trial {} was abandoned, and still has no answer", id));
      }
    }
    restarts.end();
    for (Failure& failure : channel.close(id)) trial.fail(std::move(failure));
  });
}

void Caller::report(const RunResult& result, const Progress& progress) {
  Json fields = write_run(result);
  fields["counts"] = write_counts(progress);
  channel_->send("result", std::move(fields));
}

void Caller::conclude(const exploring::Conclusion& conclusion) {
  channel_->throw_if_refused();
  Json problems = Json::array();
  for (const exploring::ReportedProblem& problem : conclusion.problems) {
    Json& fields = problems.emplace_back(write_run(problem.run));
    fields["text"] = json::encode_prose(problem.text);
    if (!problem.file.empty()) fields["file"] = json::encode_prose(problem.file);
  }
  channel_->send("done", {{"passed", conclusion.passed},
                          {"counts", write_counts(conclusion.counts)},
                          {"summary", json::encode_prose(conclusion.summary)},
                          {"problems", std::move(problems)}});
}

}  // namespace mini_broker::cli
