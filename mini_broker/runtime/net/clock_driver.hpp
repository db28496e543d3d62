// How a cluster on the virtual clock and whatever moves that clock see each other.
#pragma once

#include <cstdint>
#include <optional>

#include "mini_broker/core/timers.hpp"

namespace mini_broker {

struct PortPair {
  int client = 0;
  int server = 0;
};

// Only for the cluster's I/O thread.
class DrivenCluster {
 public:
  struct Outlook {
    // When a message, a timer or a wait is next due.
    std::optional<Micros> next_event;
    // A test waits for something, and none is busy between two looks.
    bool is_waited_for = false;
    // For how long, in real time, a client that is not on the clock has been connected.
    std::optional<Micros> stranger_age;
    // A long message is on its way through a socket.
    bool is_in_transit = false;
  };

  // Serves the sockets, and waits up to `patience` for something to do. False if there was nothing.
  virtual bool serve(Micros patience) = 0;
  virtual Outlook outlook() = 0;
  // Runs the timers that are due, and returns whether there were any.
  virtual bool catch_up() = 0;
  // While it holds, each request and reply waits for `release_one`.
  virtual void set_holding(bool holds) = 0;
  // Lets requests through until one reply has gone out. False if no message is due.
  virtual bool release_one() = 0;
  // Wakes those who poll, if they should look before time moves to `next`. Returns whether any.
  virtual bool rouse_pollers(Micros next) = 0;

 protected:
  ~DrivenCluster() = default;
};

class ClockDriver {
 public:
  virtual ~ClockDriver() = default;

  // These three are for any thread.
  // The time since the cluster started.
  virtual Micros now() = 0;
  // Makes the turn that is under way end soon.
  virtual void interrupt() = 0;
  // The port is the cluster's. If `thread` is not 0, that one serves it and not the I/O thread.
  virtual void add_port(int port, int thread) = 0;

  // The I/O thread calls this in a loop, and does nothing else.
  virtual void take_turn(DrivenCluster& cluster) = 0;
  [[nodiscard]] virtual bool is_on_clock(PortPair connection) = 0;
  // A number for who opened the connection, which is the same in every run.
  [[nodiscard]] virtual std::uint64_t caller_of(PortPair connection) = 0;
};

}  // namespace mini_broker
