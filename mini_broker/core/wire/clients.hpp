#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/timers.hpp"
#include "mini_broker/core/wire/call.hpp"

namespace mini_broker {

constexpr bool is_heartbeat(protocol::ApiKey key) {
  return key == protocol::ApiKey::heartbeat || key == protocol::ApiKey::consumer_group_heartbeat ||
         key == protocol::ApiKey::share_group_heartbeat;
}

// The clients that the broker cannot hear.
class Clients {
 public:
  using Step = void (*)(const std::shared_ptr<Call>&);

  explicit Clients(Broker& broker) : broker_(broker) {}

  void silence(const std::string& client);
  void crash(const std::string& client);
  void cut_off(const std::string& client, int node);
  // Ends all three. What a silenced client sent meanwhile is served now.
  void restore(const std::string& client);

  [[nodiscard]] bool is_unheard(const std::string& client) const {
    return unheard_.contains(client);
  }
  [[nodiscard]] bool has_crashed(const std::string& client) const;
  [[nodiscard]] bool is_cut_off(const std::string& client, int node) const {
    return !cut_off_.empty() && cut_off_.contains({client, node});
  }

  // Whether the call must wait because its client is unheard. If so, `step` is taken again later.
  bool keeps_back(const std::shared_ptr<Call>& call, Step step);

  // Between these, unheard clients get answers that change nothing, so that they can close.
  void begin_shutdown(bool of_silenced_too);
  void end_shutdown(bool of_silenced_too);
  // The last event before the test last began to stop its clients, if it has.
  [[nodiscard]] std::optional<std::int64_t> last_shutdown() const { return last_shutdown_; }

  // For this long its heartbeats are answered only if another request waits behind them.
  void delay_heartbeats(const std::string& client, Millis time);

  [[nodiscard]] Blockers blockers() const;

 private:
  struct Unheard {
    bool crashed = false;
    Timer just_crashed;
    std::vector<std::pair<std::shared_ptr<Call>, Step>> waiting;
  };

  void retry(Unheard& client);
  bool delays_heartbeat(const std::shared_ptr<Call>& call, Step step);

  Broker& broker_;
  std::map<std::string, Unheard> unheard_;
  std::set<std::pair<std::string, int>> cut_off_;
  std::map<std::string, Micros> heartbeats_delayed_until_;
  std::optional<std::int64_t> last_shutdown_;
  int crashed_shutdowns_ = 0;
  int silenced_shutdowns_ = 0;
};

}  // namespace mini_broker
