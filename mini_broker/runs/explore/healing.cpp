#include "mini_broker/runs/explore/healing.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker::exploring {
namespace {

class CallersService final : public runs::Started {
 public:
  explicit CallersService(std::function<void()> stop) : stop_(std::move(stop)) {}

  void request_stop() override {}
  std::optional<Failure> stop(Gates /*gates*/, Millis /*limit*/,
                              const std::stop_token& /*abandoned*/) override {
    return std::nullopt;
  }
  void kill() override { stop_(); }

 private:
  std::function<void()> stop_;
};

}  // namespace

runs::DeploymentSpec restarted_by(std::string client, std::function<void()> stop,
                                  std::function<void()> start) {
  using enum ServiceTraits::Clients;
  const ServiceTraits traits{.instances = {client.empty() ? "the service" : client},
                             .other_clients = client.empty() ? any : none,
                             .only_crashes = true,
                             .shares_waits = true};
  return {traits, [stop = std::move(stop), start = std::move(start),
                   is_first = std::make_shared<bool>(true)](const std::string& /*instance*/,
                                                            const runs::Ended& /*ended*/) {
            if (!std::exchange(*is_first, false)) start();
            return std::make_unique<CallersService>(stop);
          }};
}

std::vector<std::string> end_superseded_sessions(Broker& broker) {
  std::vector<std::string> done;
  for (auto& [id, group] : broker.groups.all()) {
    for (const std::string& name : group.end_sessions(&Member::superseded))
      done.push_back(fmt::format("ended the session of {} in group {}", name, id));
  }
  return done;
}

std::optional<std::string> advance_to_blocking_timer(Cluster& cluster) {
  // The explorer does what the diagnosis of a timeout would tell the user to do.
  std::optional<Millis> first;
  for (const Blocker& blocker : cluster.diagnose()) {
    if (!blocker.remedy || blocker.remedy->name != "advance") continue;
    const Millis wait{std::get<std::int64_t>(blocker.remedy->fields.at("ms"))};
    first = std::min(first.value_or(wait), wait);
  }
  if (!first) return std::nullopt;
  cluster.perform(advance(*first));
  return fmt::format("advance({}ms)", first->count());
}

}  // namespace mini_broker::exploring
