#include "mini_broker/runtime/net/own_addresses.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace mini_broker {

void OwnAddresses::handed_out(const std::string& client, Micros now) {
  Use& use = uses_[client];
  use.last = now;
  use.is_awaited = true;
}

void OwnAddresses::connected(const std::string& client, std::uint64_t connection) {
  Use& use = uses_[client];
  ++use.connections;
  use.is_awaited = false;
  clients_[connection] = client;
}

void OwnAddresses::disconnected(std::uint64_t connection, Micros now) {
  const auto client = clients_.extract(connection);
  if (!client) return;
  Use& use = uses_.at(client.mapped());
  --use.connections;
  use.last = now;
}

std::optional<std::string> OwnAddresses::take_unused(
    Micros now, const std::function<bool(const std::string&)>& is_needed) {
  std::vector<decltype(uses_)::iterator> gone;
  for (auto entry = uses_.begin(); entry != uses_.end(); ++entry) {
    const Use& use = entry->second;
    if (use.connections == 0 && (!use.is_awaited || now - use.last >= time_to_connect))
      gone.push_back(entry);
  }
  while (!gone.empty()) {
    const auto oldest = std::ranges::min_element(gone, {}, [](auto of) { return of->second.last; });
    if (!is_needed((*oldest)->first)) return std::move(uses_.extract(*oldest).key());
    gone.erase(oldest);
  }
  return std::nullopt;
}

}  // namespace mini_broker
