#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/core/timers.hpp"
#include "mini_broker/core/wire/call.hpp"

namespace mini_broker {

// A client timer that client_config lengthens in debug mode. On the cluster clock it keeps its
// usual length, so that `advance` does the same under a debugger.
struct DebugTimer {
  Millis lengthened;
  Millis usual;

  [[nodiscard]] constexpr Millis meant(Millis given, bool debug) const {
    return debug && given == lengthened ? usual : given;
  }
};
constexpr DebugTimer debug_session_timeout{Millis{1'799'999}, Millis{45'000}};
constexpr DebugTimer debug_poll_interval{Millis{86'399'999}, Millis{300'000}};

// What both group protocols know of a member.
struct Member {
  std::string id;
  // The name that tests use, and its place among the members that share it, from 1.
  std::string client;
  int ordinal = 1;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string host;
  // The broker plays it.
  bool played = false;
  bool follows_subscriptions = false;
  // Where it was last heard.
  ConnectionId connection = 0;
  // Its client no longer uses this id, so an open connection does not keep its session alive.
  bool superseded = false;

  // Only its Group changes these two.
  std::vector<std::string> topics;
  Partitions assigned;
  // It has been told what it is assigned.
  bool informed = false;
  Millis session_timeout{};
  Millis rebalance_timeout{};
  Timer session;
};

// How a request says which member it is from.
struct Identity {
  std::string member_id;
  std::optional<std::string> instance_id;
  int generation = -1;
};

}  // namespace mini_broker
