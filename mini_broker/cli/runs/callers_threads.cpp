#include "mini_broker/cli/runs/callers_threads.hpp"

#include <atomic>
#include <utility>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker::cli {

struct CallersThreads::State {
  std::mutex mutex;
  // Null once nobody is left to hear of the end.
  runs::Ended ended;
  std::atomic<bool> has_ended = false;
};

class CallersThreads::Thread final : public runs::Started {
 public:
  Thread(CallersThreads& owner, json::Json fields, std::string name, std::shared_ptr<State> state)
      : owner_(owner),
        fields_(std::move(fields)),
        name_(std::move(name)),
        state_(std::move(state)) {}
  ~Thread() override {
    const std::lock_guard lock(state_->mutex);
    state_->ended = nullptr;
  }

  void request_stop() override {
    if (!state_->has_ended && !std::exchange(was_asked_, true))
      owner_.lines_.send("stop_instance", fields_);
  }

  std::optional<Failure> stop(Gates /*gates*/, Millis limit,
                              const std::stop_token& abandoned) override {
    Cluster& cluster = owner_.cluster_;
    if (!was_asked_ && !state_->has_ended) runs::let_rebalances_end(cluster);
    request_stop();
    const auto is_over = [this] {
      return state_->has_ended || owner_.lines_.closed().stop_requested();
    };
    if (runs::poll_until(cluster, TimeLimit::of(limit), abandoned, is_over,
                         Polling::Role::awaits_anything))
      return std::nullopt;
    return runs::timeout_failure(cluster, limit, name_ + " to stop");
  }

  // A thread can only be asked.
  void kill() override {
    Cluster& cluster = owner_.cluster_;
    if (const auto late = stop(Gates::keep, cluster.options().timeout, {}))
      cluster.report_failure(*late);
  }

 private:
  CallersThreads& owner_;
  json::Json fields_;
  std::string name_;
  std::shared_ptr<State> state_;
  bool was_asked_ = false;
};

runs::Launch CallersThreads::launch_for(int job) {
  return [this, job](const std::string& instance, runs::Ended ended) {
    const std::string bootstrap = cluster_.bootstrap(instance);
    const auto state = std::make_shared<State>();
    state->ended = std::move(ended);
    std::unique_lock lock(mutex_);
    const int start = ++last_start_;
    running_[start] = state;
    lock.unlock();
    json::Json fields{{"job", job}, {"start", start}};
    auto thread = std::make_unique<Thread>(*this, fields, instance, state);
    fields["name"] = json::encode_name(instance);
    fields["bootstrap"] = bootstrap;
    lines_.send("start_instance", std::move(fields));
    return thread;
  };
}

void CallersThreads::note_end(int start, std::optional<Failure> failure) {
  std::unique_lock lock(mutex_);
  const auto found = running_.extract(start);
  lock.unlock();
  if (!found) refuse("start {} is not running", start);
  State& state = *found.mapped();
  const std::lock_guard telling(state.mutex);
  if (state.ended) state.ended(std::move(failure));
  state.has_ended = true;
}

}  // namespace mini_broker::cli
