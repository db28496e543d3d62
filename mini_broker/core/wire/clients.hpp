#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/wire/call.hpp"

namespace mini_broker {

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

  // The explorer will start this client again once it has crashed.
  void expect_restart(const std::string& client) { restartable_.insert(client); }
  [[nodiscard]] bool awaits_restart() const;

  [[nodiscard]] Blockers blockers() const;

 private:
  struct Unheard {
    bool crashed = false;
    std::vector<std::pair<std::shared_ptr<Call>, Step>> waiting;
  };

  void retry(Unheard& client);

  Broker& broker_;
  std::map<std::string, Unheard> unheard_;
  std::set<std::pair<std::string, int>> cut_off_;
  std::set<std::string> restartable_;
  int crashed_shutdowns_ = 0;
  int silenced_shutdowns_ = 0;
};

}  // namespace mini_broker
