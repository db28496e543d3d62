#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace mini_broker {

// Keeps some work waiting for as long as any copy lives. Gates and delays hold things this way.
using Pause = std::shared_ptr<const void>;

// Work that is put off until the current change of state is whole, so that nothing re-enters it.
class Tasks {
 public:
  using Task = std::function<void()>;

  void add(Task task) {
    if (!closed_) queue_.push_back(std::move(task));
  }

  // Adds the task once the last copy of the result is gone.
  [[nodiscard]] Pause add_after_pause(Task task) {
    return {this, [this, task = std::move(task)](const void*) mutable {
              try {
                add(std::move(task));
              } catch (const std::bad_alloc&) {
                has_lost_a_task_ = true;  // A deleter must not throw.
              }
            }};
  }

  bool run_one() {
    if (std::exchange(has_lost_a_task_, false)) throw std::bad_alloc();
    if (queue_.empty()) return false;
    const Task task = std::move(queue_.front());
    queue_.pop_front();
    task();
    return true;
  }

  void run_all() {
    while (run_one()) {
    }
  }

  // Drops what is queued and whatever is added later.
  void close() {
    closed_ = true;
    queue_.clear();
  }

 private:
  std::deque<Task> queue_;
  bool closed_ = false;
  bool has_lost_a_task_ = false;
};

// Why a parked request is looked at again.
enum class Wake {
  changed,  // What it waits for may be there.
  hurry,    // It must be answered now.
};

using Waker = std::function<void(Wake)>;

// Something that parked requests wait on. Each is woken at most once.
class Signal {
 public:
  void add(const std::shared_ptr<Waker>& waker) {
    if (wakers_.size() == wakers_.capacity()) {
      std::erase_if(wakers_, [](const auto& weak) { return weak.expired(); });
      wakers_.reserve(2 * wakers_.size());
    }
    wakers_.push_back(waker);
  }

  void notify(Tasks& tasks, Wake why) {
    for (auto& weak : wakers_) {
      if (weak.expired()) continue;
      tasks.add([weak = std::move(weak), why] {
        if (const auto waker = weak.lock()) (*waker)(why);
      });
    }
    wakers_.clear();
  }

 private:
  std::vector<std::weak_ptr<Waker>> wakers_;
};

}  // namespace mini_broker
