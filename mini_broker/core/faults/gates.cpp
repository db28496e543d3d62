#include "mini_broker/core/faults/gates.hpp"

#include <algorithm>
#include <utility>

#include <mini_broker/actions.hpp>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {

void GateSet::hold(const std::string& gate, Pause pause, std::string what,
                   std::uint64_t connection) {
  auto& held = gates_[gate];
  if (openings_ == 0) held.push_back({std::move(pause), std::move(what), connection});
}

void GateSet::release(const std::string& gate) {
  if (held_by(gate) == 0) return;
  // In the order of arrival.
  for (Held& held : std::exchange(gates_.at(gate), {})) held.pause.reset();
}

std::size_t GateSet::held_by(const std::string& gate) const {
  const auto found = gates_.find(gate);
  if (found == gates_.end())
    refuse("there is no gate \"{}\"; the gates are {}", gate, keys_of(gates_));
  return found->second.size();
}

std::vector<std::uint64_t> GateSet::connections_held_by(const std::string& gate) const {
  std::vector<std::uint64_t> connections(held_by(gate));
  std::ranges::transform(gates_.at(gate), connections.begin(), &Held::connection);
  return connections;
}

void GateSet::open_all() {
  ++openings_;
  for (const auto& [gate, held] : gates_) release(gate);
}

Blockers GateSet::blockers() const {
  Blockers found;
  for (const auto& [gate, held] : gates_) {
    if (held.empty()) continue;
    found.push_back(
        {fmt::format("gate \"{0}\" holds {1}{2}, until release(\"{0}\")", gate, held.front().what,
                     held.size() > 1 ? fmt::format(" and {} more", held.size() - 1) : ""),
         mini_broker::release(gate)});
  }
  return found;
}

}  // namespace mini_broker
