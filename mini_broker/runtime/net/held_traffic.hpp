#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "mini_broker/core/wire/call.hpp"
#include "mini_broker/runtime/net/clock_driver.hpp"

namespace mini_broker {

// What has come from the sockets or is to go to them, on the virtual clock. It goes on one message
// at a time, in an order that follows from the seed and from who is talking, never from arrival.
class HeldTraffic {
 public:
  using Message = std::function<void()>;

  explicit HeldTraffic(std::uint64_t seed) : seed_(seed) {}

  // Before this, only `opened`, `ended` and `note_request` may be called.
  void attach(ClockDriver& driver) { driver_ = &driver; }

  // Each number gives the same seed another order.
  void reorder(std::uint64_t order) { order_ = order; }

  void opened(ConnectionId id, PortPair ports);
  // What is still held for it goes on all the same.
  void ended(ConnectionId id);
  // Due at the next millisecond, so that a client which asks in a loop cannot stop time.
  void hold_request(ConnectionId id, Message message);
  void hold_reply(ConnectionId id, Message message);
  [[nodiscard]] std::size_t requests_held(ConnectionId id) const;

  // Those go before any request.
  [[nodiscard]] bool holds_replies() const;
  [[nodiscard]] std::optional<Micros> next_due() const;
  // Null if none is due at that time.
  Message take_next(Micros now) { return take_first(now, false); }
  Message take_next_of_ended() { return take_first(Micros::max(), true); }

  // For how long the oldest connection from off the clock has been open.
  [[nodiscard]] std::optional<Micros> stranger_age();
  // Call it for each request, held or not.
  void note_request(ConnectionId id);
  // Whether a request has come from off the clock, and from on it. These are for any thread.
  [[nodiscard]] bool has_heard_strangers() const { return has_heard_strangers_; }
  [[nodiscard]] bool has_heard_members() const { return has_heard_members_; }

 private:
  struct Request {
    Micros due;
    Message message;
  };

  struct Line {
    PortPair ports;
    std::chrono::steady_clock::time_point opened_at = std::chrono::steady_clock::now();
    bool is_on_clock = false;
    bool has_ended = false;
    std::optional<std::uint64_t> caller;
    std::uint64_t messages_passed = 0;
    std::deque<Request> requests;
    std::deque<Message> replies;
  };

  Message take_first(Micros now, bool only_ended);
  bool is_on_clock(Line& line);
  std::uint64_t rank_of(Line& line);

  ClockDriver* driver_ = nullptr;
  std::uint64_t seed_;
  std::uint64_t order_ = 0;
  std::map<ConnectionId, Line> lines_;
  std::atomic<bool> has_heard_strangers_ = false;
  std::atomic<bool> has_heard_members_ = false;
};

}  // namespace mini_broker
