#include "mini_broker/runs/explore/workers.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>

#include "mini_broker/runs/explore/admission.hpp"

namespace mini_broker::exploring {

void Workers::work(std::size_t most_runs, Supervision supervision,
                   const std::function<std::optional<Choice>()>& next,
                   const std::function<bool(Tried)>& done) const {
  std::stop_source stop;
  const std::stop_callback on_cancel(cancel_, [&] { stop.request_stop(); });
  supervision.cancel = stop.get_token();
  std::mutex mutex;
  std::exception_ptr thrown;
  Admission admission(plan_.has_message_orders);
  const auto run_next = [&] {
    const Scope admitted = admission.enter();
    std::unique_lock lock(mutex);
    std::optional<Choice> choice = stop.stop_requested() ? std::nullopt : next();
    if (!choice) return false;
    lock.unlock();
    Attempt made = attempt(runner_, plan_.schedule(*choice), supervision);
    lock.lock();
    if (!stop.stop_requested() && !done({std::move(*choice), std::move(made)})) stop.request_stop();
    return true;
  };
  const auto run_many = [&] {
    try {
      while (run_next()) {
      }
    } catch (...) {
      // Only the first to stop the others writes this.
      if (stop.request_stop()) thrown = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(size_, most_runs)) workers.emplace_back(run_many);
  }
  if (thrown) std::rethrow_exception(thrown);
}

std::vector<Tried> Workers::run_all(const std::vector<Choice>& choices,
                                    const Supervision& supervision) const {
  std::vector<Tried> results;
  auto next = choices.begin();
  work(
      choices.size(), supervision,
      [&] { return next == choices.end() ? std::nullopt : std::optional(*next++); },
      [&](Tried tried) {
        results.push_back(std::move(tried));
        return true;
      });
  return results;
}

}  // namespace mini_broker::exploring
