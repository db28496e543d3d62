#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/tasks.hpp"

namespace mini_broker {

// The named gates at which `hold` keeps things.
class GateSet {
 public:
  // Makes the name known, so that `release` can tell an idle gate from a misspelt one.
  void declare(const std::string& gate) { gates_.try_emplace(gate); }
  // `connection` is that of a request or reply, and otherwise 0.
  void hold(const std::string& gate, Pause pause, std::string what, std::uint64_t connection = 0);
  // Throws UsageError if there is no such gate.
  void release(const std::string& gate);
  [[nodiscard]] std::size_t held_by(const std::string& gate) const;
  [[nodiscard]] std::vector<std::uint64_t> connections_held_by(const std::string& gate) const;

  // Between these, no gate holds anything.
  void open_all();
  void end_open_all() { --openings_; }

  [[nodiscard]] Blockers blockers() const;

 private:
  struct Held {
    Pause pause;
    std::string what;
    std::uint64_t connection;
  };

  std::map<std::string, std::vector<Held>> gates_;
  int openings_ = 0;
};

}  // namespace mini_broker
