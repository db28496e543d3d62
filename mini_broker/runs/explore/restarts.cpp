#include "mini_broker/runs/explore/restarts.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "mini_broker/runs/explore/healing.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "mini_broker/runtime/polling.hpp"

namespace mini_broker::exploring {

Scope Restarts::add(std::string client, std::function<void()> stop, std::function<void()> start) {
  const auto service = std::make_shared<Service>();
  service->client = std::move(client);
  service->stop = std::move(stop);
  service->start = std::move(start);
  const std::lock_guard lock(mutex_);
  services_.push_front(service);
  return Scope([service] {
    const std::lock_guard idle(service->restarting);
    service->ended = true;
  });
}

bool Restarts::begin(Cluster& cluster, const std::string& client) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(services_, [&](const auto& service) {
    return service->client.empty() || service->client == client;
  });
  if (found == services_.end() || !under_way_.insert(client).second) return false;
  ++unfinished_;
  std::promise<void> holding;
  const std::future<void> holds = holding.get_future();
  threads_.emplace_back(
      [this, &cluster, client, service = *found, holding = std::move(holding)]() mutable {
        const Polling time_stands(Runtime::of(cluster), Polling::Role::watches_news);
        holding.set_value();
        try {
          restart(cluster, *service, client);
        } catch (const std::exception& error) {
          cluster.report_failure({"The restart after a crash threw: " + std::string(error.what())});
        } catch (...) {
          cluster.report_failure(
              {"The restart after a crash threw something that is no std::exception."});
        }
        --unfinished_;
      });
  holds.wait();
  return true;
}

void Restarts::restart(Cluster& cluster, Service& service, const std::string& client) {
  const std::lock_guard restarting(service.restarting);
  if (!service.ended) {
    const Scope free_to_leave = suspend_expected_members(cluster);
    const Shutdown closing = cluster.let_clients_stop(Gates::keep);
    service.stop();
  }
  restore_crashed(cluster, client);
  {
    const std::lock_guard lock(mutex_);
    under_way_.erase(client);
  }
  if (!service.ended) service.start();
}

void Restarts::finish() {
  std::list<std::jthread> threads;
  const std::lock_guard lock(mutex_);
  threads.swap(threads_);
}

std::set<std::string> Restarts::clients() {
  const std::lock_guard lock(mutex_);
  std::set<std::string> names;
  for (const auto& service : services_) names.insert(service->client);
  return names;
}

}  // namespace mini_broker::exploring
