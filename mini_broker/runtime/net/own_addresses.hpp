#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// The use of the addresses that clients have to themselves, for choosing one that can be closed.
class OwnAddresses {
 public:
  // How long a client may take to come to an address that it was given.
  static constexpr std::chrono::minutes time_to_connect{10};

  void handed_out(const std::string& client, Micros now);
  void connected(const std::string& client, std::uint64_t connection);
  // Of any connection.
  void disconnected(std::uint64_t connection, Micros now);

  // Forgets and returns the client that has been gone longest, if any has gone that is not needed.
  std::optional<std::string> take_unused(Micros now,
                                         const std::function<bool(const std::string&)>& is_needed);

 private:
  struct Use {
    Micros last{};
    int connections = 0;
    bool is_awaited = false;
  };

  std::map<std::string, Use> uses_;
  std::map<std::uint64_t, std::string> clients_;
};

}  // namespace mini_broker
