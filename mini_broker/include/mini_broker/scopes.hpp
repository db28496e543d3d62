#pragma once

#include <functional>

// Objects that keep something in force in a cluster while they live. The cluster must outlive them.
namespace mini_broker {

// Runs a function once: at `end`, or else when destroyed.
class Scope {
 public:
  explicit Scope(std::function<void()> at_end);
  Scope(Scope&& other) noexcept;
  Scope& operator=(Scope&&) = delete;
  ~Scope();

  void end();

 private:
  std::function<void()> at_end_;
};

// While it lives, a change of topology or assignment is a failure that shows the difference.
using Guard = Scope;

// While it lives, crashed clients get answers that change nothing, so that they can close. With
// Gates::open the same goes for silenced clients, and no gate holds anything.
using Shutdown = Scope;
enum class Gates { keep, open };

// The application is working on a record. When the scope ends the record counts as processed,
// unless an exception ends it or it was abandoned.
class Processing {
 public:
  explicit Processing(std::function<void(bool finished)> at_end);
  Processing(Processing&& other) noexcept;
  Processing& operator=(Processing&&) = delete;
  ~Processing();

  void abandon();

 private:
  void end(bool finished);

  std::function<void(bool finished)> at_end_;
  int exceptions_;
};

}  // namespace mini_broker
