#include "mini_broker/runs/job.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/signals.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/runs/virtual_clock.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::runs {
namespace {

// A shell or a JVM reports death by a signal as 128 and its number.
bool is_from_sigterm(const ExitStatus& status) {
  return status.signal == SIGTERM || status.code == 128 + SIGTERM;
}

std::deque<std::string> last_lines_of(const std::string& path) {
  constexpr std::streamoff most_bytes = 4096;
  constexpr std::size_t most_lines = 20;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(std::move(line));
    if (lines.size() > most_lines) lines.pop_front();
  }
  return lines;
}

// A program's last line tells its failures apart. Words with a digit or a slash are left out, since
// times, ids, counts and paths differ between runs that fail in the same way.
std::string last_complaint_in(const std::string& path) {
  const std::deque<std::string> lines = last_lines_of(path);
  std::string complaint;
  for (auto line = lines.rbegin(); line != lines.rend() && complaint.empty(); ++line) {
    std::istringstream words(*line);
    for (std::string word; words >> word;) {
      if (word.find_first_of("0123456789/") == std::string::npos) complaint += ' ' + word;
    }
  }
  return complaint;
}

// Passes on what a file has gained since `position`.
void relay_output(const std::string& path, std::streamoff& position,
                  const std::function<void(std::string_view)>& sink) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff end = file.tellg();
  file.seekg(position);
  std::array<char, std::size_t{1} << 14> chunk{};
  while (position < end && file.read(chunk.data(), chunk.size()).gcount() > 0) {
    position += file.gcount();
    sink({chunk.data(), static_cast<std::size_t>(file.gcount())});
  }
}

}  // namespace

const std::filesystem::path& JobContext::folder() {
  std::call_once(folder_made_,
                 [this] { std::filesystem::create_directory(folder_.emplace().path() / "run"); });
  return folder_->path();
}

Settings JobContext::variables(const std::string& name) {
  Settings variables{
      {"KAFKA_BOOTSTRAP_SERVERS", name.empty() ? cluster_.bootstrap() : cluster_.bootstrap(name)},
      {"SCHEMA_REGISTRY_URL", cluster_.registry_url()},
      {"MINI_BROKER_CONTROL", control_url_},
      {"MINI_BROKER_RUN_DIR", folder() / "run"}};
  std::erase_if(variables, [](const auto& variable) { return variable.second.empty(); });
  return variables;
}

std::filesystem::path JobContext::new_output_file() {
  return folder() / fmt::format("output-{}", ++output_files_);
}

Job::Job(JobContext& context, JobSpec spec) : context_(context), spec_(std::move(spec)) {
  if (spec_.label.empty()) spec_.label = "process " + spec_.name;
  if (spec_.uses_cluster) spec_.process.environment.merge(context.variables(spec_.name));
  spec_.process.environment.merge(spec_.inherited);
  if (spec_.uses_cluster) virtual_time::add_variables(context.cluster(), spec_.process);
  if (spec_.captures_output) spec_.process.output_file = context.new_output_file();
  start();
}

Job::~Job() { kill(); }

void Job::start() {
  const Polling time_stands(Runtime::of(context_.cluster()), Polling::Role::watches_news);
  child_ = std::make_unique<Child>(spec_.command, spec_.process);
  pid_ = child_->process().pid();
  virtual_time::add_process(context_.cluster(), pid_);
  {
    const std::lock_guard lock(state_mutex_);
    state_ = {};
  }
  watcher_ = without_signals([this] { return std::jthread([this] { watch(*child_); }); });
}

void Job::watch(Child& child) {
  std::streamoff relayed = 0;
  std::optional<ExitStatus> status;
  while (!status) {
    status = child.process().wait_for(Millis{20});
    if (spec_.on_output) relay_output(spec_.process.output_file, relayed, spec_.on_output);
  }
  Runtime::of(context_.cluster()).release_last_requests();
  note_end(*status);
  if (spec_.on_end) spec_.on_end(failure());
  virtual_time::remove_process(context_.cluster(), child.process().pid());
}

void Job::note_end(const ExitStatus& status) {
  // A program may notice a crash and exit, in the moment before it is killed.
  const bool crashed = !spec_.on_end && Runtime::of(context_.cluster()).run([](Broker& broker) {
    return broker.instances.awaits_restart();
  });
  const std::lock_guard lock(state_mutex_);
  state_.status = status;
  changed_.notify_all();
  if (crashed && !state_.stop_requested && !state_.killed) state_.crashed = true;
  const bool as_asked = state_.killed || (state_.stop_requested && is_from_sigterm(status));
  if (status.success() || as_asked || state_.crashed) return;
  const std::string ending = fmt::format("{} {}", spec_.label, to_string(status));
  state_.failure = {
      fmt::format("The {}.{}", ending, last_output()), spec_.where, FailureKind::exit_status,
      spec_.captures_output ? ending + last_complaint_in(spec_.process.output_file) : ending};
  if (spec_.reports_failure) context_.cluster().report_failure(*state_.failure);
}

std::optional<ExitStatus> Job::status() const {
  const std::lock_guard lock(state_mutex_);
  return state_.crashed ? std::nullopt : state_.status;
}

std::optional<ExitStatus> Job::wait(const std::stop_token& abandoned) {
  std::unique_lock lock(state_mutex_);
  const bool ended =
      changed_.wait(lock, abandoned, [this] { return state_.status && !state_.crashed; });
  return ended ? state_.status : std::nullopt;
}

std::optional<Failure> Job::failure() const {
  const std::lock_guard lock(state_mutex_);
  return state_.failure;
}

std::string Job::last_output() const {
  std::string text;
  if (!spec_.captures_output) return text;
  for (const std::string& line : last_lines_of(spec_.process.output_file)) text += "\n| " + line;
  return text;
}

void Job::send_signal(int signal) {
  const std::lock_guard child_lock(child_mutex_);
  if (child_) child_->process().send_signal(signal);
}

void Job::request_stop() {
  const std::lock_guard child_lock(child_mutex_);
  const std::lock_guard lock(state_mutex_);
  state_.crashed = false;
  changed_.notify_all();
  if (!std::exchange(state_.stop_requested, true) && child_) child_->process().terminate();
}

bool Job::has_stopped() {
  const std::lock_guard lock(child_mutex_);
  return !child_ || (status() && !child_->has_orphans());
}

std::optional<Failure> Job::stop(Gates gates, Millis limit, const std::stop_token& abandoned) {
  Cluster& cluster = context_.cluster();
  request_stop();
  if (has_stopped()) return std::nullopt;
  const Shutdown closing = cluster.let_clients_stop(gates);
  if (poll_until(
          cluster, TimeLimit::of(limit), abandoned, [this] { return has_stopped(); },
          Polling::Role::awaits_anything))
    return std::nullopt;
  Failure failure = timeout_failure(
      cluster, limit, fmt::format("the {} to stop after SIGTERM", spec_.label), spec_.where);
  failure.message += last_output();
  kill();
  return failure;
}

void Job::kill() {
  const std::lock_guard child_lock(child_mutex_);
  {
    const std::lock_guard lock(state_mutex_);
    state_.killed = true;
    state_.crashed = false;
    changed_.notify_all();
  }
  end_child();
}

void Job::end_child() {
  if (!child_) return;
  child_->process().kill();
  watcher_ = {};
  child_.reset();
}

void Job::crash() {
  const std::lock_guard child_lock(child_mutex_);
  {
    const std::lock_guard lock(state_mutex_);
    if (!state_.status && !state_.stop_requested) state_.crashed = true;
    state_.killed = true;
  }
  end_child();
}

void Job::restart() {
  const std::lock_guard child_lock(child_mutex_);
  if (const std::lock_guard lock(state_mutex_); !state_.crashed) return;
  end_child();
  start();
}

bool poll_until(const Cluster& cluster, const TimeLimit& limit, const std::stop_token& abandoned,
                const std::function<bool()>& done, Polling::Role role) {
  Polling polling(Runtime::of(cluster), role, *cluster.options().debug ? TimeLimit{} : limit);
  while (!done() && !abandoned.stop_requested()) {
    if (polling.is_late()) return false;
    polling.rest(Millis{1});
  }
  return true;
}

Failure timeout_failure(const Cluster& cluster, Millis limit, const std::string& what,
                        SourceLine where) {
  return {fmt::format("Timed out after {:g} s waiting for {}.{}",
                      std::chrono::duration<double>(limit).count(), what,
                      blocker_lines(cluster.diagnose())),
          where, FailureKind::timeout, what};
}

std::string note_on_real_limit(std::chrono::microseconds virtual_time) {
  return fmt::format("\nThe limit is in real time. On the virtual clock, the run took {:.0f} s.",
                     std::chrono::duration<double>(virtual_time).count());
}

void let_faults_end(const Cluster& cluster, const std::stop_token& abandoned) {
  const auto is_over = [](Broker& broker) {
    return !broker.waits.is_postponed() || !broker.failures().empty();
  };
  poll_until(
      cluster, {}, abandoned, [&] { return Runtime::of(cluster).run(is_over); },
      Polling::Role::awaits_anything);
}

void let_rebalances_end(const Cluster& cluster) {
  Polling polling(Runtime::of(cluster), Polling::Role::awaits_anything,
                  TimeLimit::of(Millis{1000}));
  for (const auto& [id, group] : cluster.snapshot().groups) {
    while (!group.members.empty() && cluster.why_not(fetching(id)) && !polling.is_late())
      polling.rest(Millis{2});
  }
}

}  // namespace mini_broker::runs
