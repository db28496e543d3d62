#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/runs/clock/page.hpp"
#include "mini_broker/runs/clock/proc.hpp"

namespace mini_broker::virtual_time {

// What keeps time from jumping.
struct Hindrance {
  enum class Kind { work, short_timers, server, timer, lock, unknown_call };

  Kind kind = Kind::work;
  // The number of the unknown system call, or -1.
  long call = -1;

  auto operator<=>(const Hindrance&) const = default;
};

// Finds every thread of a run, and tells whether all of them wait. It asks the kernel, since only
// that knows of a thread which has been woken and has not yet run.
class Census {
 public:
  enum class Finding {
    idle,
    busy,
    // A thread waits for the outside world, or in a way that we do not know.
    outside,
    in_debugger,
  };

  explicit Census(Page& page) : page_(page) {}

  // Its descendants are found from it.
  void add_process(int process);
  // A thread of this process that serves the run, and is idle while it waits in epoll.
  void add_server(int thread);

  // `idle` holds only if Page::activity has not changed meanwhile.
  Finding look();
  // As of the last look that found `outside`.
  [[nodiscard]] Hindrance hindrance() const { return hindrance_; }
  // Whether the last look ended at a thread that will tell us when it next waits.
  [[nodiscard]] bool found_one_at_work() const;
  [[nodiscard]] bool is_running(int process) const;
  // As of the last look that found them idle: those whose waits the clock can end.
  [[nodiscard]] const std::vector<ThreadSlot*>& waiting() const { return waiting_; }
  [[nodiscard]] Nanos processor_time() const;
  // How many threads of the machine want each processor now, from 1 up. Work takes that many times
  // as long as it would alone.
  [[nodiscard]] int crowding();

  // Gives each new process its number, in the order of their ids.
  void number_processes();
  [[nodiscard]] std::uint32_t number_of(int process) const;
  // Frees the slots of what is gone. `look` does that too, but only as far as it gets.
  void sweep();

 private:
  struct Thread {
    explicit Thread(ThreadId id) : id(id), stat(path_of(id, "stat")) {}

    ThreadId id;
    ProcFile stat;
    ThreadSlot* slot = nullptr;
    bool is_server = false;
    bool has_ended = false;
    // Its processor time when it was last found in an idle wait that it had not published.
    std::optional<Nanos> idle_at;
    // The wait that it was in when its children were last listed.
    std::optional<std::uint32_t> listed_in;
  };

  struct Process {
    int threads = 0;
    // As of this look. Then it has not been stopped or killed.
    bool first_thread_sleeps = false;
    bool has_ended = false;
  };

  Thread& add_thread(ThreadId id);
  void drop_thread(int thread);
  // False if a thread is about to start.
  bool read_slots();
  void find_children();
  std::optional<Hindrance::Kind> what_is_awaited();
  Finding outside(Hindrance hindrance);
  [[nodiscard]] bool is_plainly_asleep(const Thread& thread) const;
  Finding look_at(Thread& thread);
  Finding look_at_unpublished(Thread& thread);
  [[nodiscard]] Nanos unpublished_time() const;

  Page& page_;
  std::map<int, Thread> threads_;
  // Without this one.
  std::map<int, Process> processes_;
  std::map<int, std::uint32_t> numbers_;
  std::vector<ThreadSlot*> waiting_;
  ProcFile load_{"/proc/loadavg"};
  std::string last_process_id_;
  int last_busy_ = 0;
  Hindrance hindrance_;
};

}  // namespace mini_broker::virtual_time
