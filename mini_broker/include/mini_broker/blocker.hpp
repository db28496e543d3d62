#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/term.hpp>

namespace mini_broker {

// Something that may be keeping a client from going on.
struct Blocker {
  std::string message;
  // The action that would end it, if one would.
  std::optional<Action> remedy{};
};

using Blockers = std::vector<Blocker>;

}  // namespace mini_broker
