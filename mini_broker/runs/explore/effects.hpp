#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/explore.hpp>

namespace mini_broker {
class Broker;
}

namespace mini_broker::exploring {

// Most actions refuse what they cannot do. This finds those of a schedule that were accepted and
// came to nothing, as when it is replayed with other instances or clients than it was made for.
class Effects {
 public:
  explicit Effects(const Schedule& schedule);

  void note(Broker& broker, const Event& event);
  // Nothing if all took effect.
  [[nodiscard]] std::optional<std::string> why_none(Broker& broker) const;

 private:
  struct Dictation {
    std::string group;
    Assignment members;
  };

  std::vector<Action> actions_;
  // Those that wait for their group to have the members that they name.
  std::vector<Dictation> waiting_;
};

}  // namespace mini_broker::exploring
