#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>

namespace mini_broker {

using Micros = std::chrono::microseconds;
using Millis = std::chrono::milliseconds;

class Timers;

// A scheduled callback. Destroying or replacing the handle cancels it.
class Timer {
 public:
  Timer() = default;
  Timer(Timer&& other) noexcept
      : owner_(std::exchange(other.owner_, nullptr)), key_(std::move(other.key_)) {}
  Timer& operator=(Timer&& other) noexcept;
  ~Timer() { cancel(); }

  void cancel();
  // Lets the callback run without a handle.
  void detach() { owner_ = nullptr; }
  // Nothing if it has fired or was cancelled.
  [[nodiscard]] std::optional<Millis> remaining() const;

 private:
  friend class Timers;
  using Key = std::pair<Micros, std::uint64_t>;
  Timer(Timers& owner, Key key) : owner_(&owner), key_(std::move(key)) {}

  Timers* owner_ = nullptr;
  Key key_;
};

// A clock that moves only when told to, and the callbacks that wait on it.
class Timers {
 public:
  explicit Timers(Micros start = {}) : now_(start) {}
  Timers(const Timers&) = delete;
  Timers& operator=(const Timers&) = delete;
  ~Timers();

  [[nodiscard]] Micros now() const { return now_; }
  [[nodiscard]] std::int64_t now_ms() const {
    return std::chrono::duration_cast<Millis>(now_).count();
  }
  [[nodiscard]] std::optional<Micros> next_deadline() const;

  [[nodiscard]] Timer at(Micros deadline, std::function<void()> callback);
  [[nodiscard]] Timer after(Micros delay, std::function<void()> callback) {
    return at(now_ + delay, std::move(callback));
  }

  // Moves to the first deadline up to `target` and runs its callback. If there is none, moves to
  // `target` and returns false.
  bool step_towards(Micros target);

 private:
  friend class Timer;

  Micros now_;
  std::uint64_t scheduled_ = 0;
  std::map<Timer::Key, std::function<void()>> callbacks_;
};

}  // namespace mini_broker
