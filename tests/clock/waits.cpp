#include "tests/clock/waits.hpp"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

namespace clock_tests {
namespace {

using std::chrono::seconds;

timespec in(int span, clockid_t clock = CLOCK_REALTIME) {
  timespec time{};
  clock_gettime(clock, &time);
  time.tv_sec += span;
  return time;
}

// A pipe that another thread writes to after `span`, or never if that is 0.
struct Pipe {
  explicit Pipe(int span = 0) {
    if (pipe(ends.data()) != 0 || span == 0) return;
    writer = std::jthread([this, span] {
      std::this_thread::sleep_for(seconds{span});
      if (write(ends[1], "x", 1) != 1) std::terminate();
    });
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    writer = {};
    for (const int end : ends) close(end);
  }

  std::array<int, 2> ends{};
  std::jthread writer;
};

int poll_for(int descriptor, int span) {
  pollfd polled{.fd = descriptor, .events = POLLIN};
  return poll(&polled, 1, span * 1000);
}

int select_for(int descriptor, int span) {
  fd_set set{};
  FD_SET(descriptor, &set);
  timeval limit{.tv_sec = span};
  const int ready = select(descriptor + 1, &set, nullptr, nullptr, &limit);
  return FD_ISSET(descriptor, &set) == (ready == 1) ? ready : -1;
}

int epoll_for(int descriptor, int span) {
  const int epoll = epoll_create1(EPOLL_CLOEXEC);
  epoll_event event{.events = EPOLLIN | EPOLLET};
  epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event);
  const int ready = epoll_wait(epoll, &event, 1, span * 1000);
  close(epoll);
  return ready;
}

bool times_out_on_condition(int span, clockid_t clock) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, clock);
  pthread_cond_t condition;
  pthread_cond_init(&condition, &attributes);
  std::mutex mutex;
  const std::lock_guard lock(mutex);
  const timespec until = in(span, clock);
  return pthread_cond_timedwait(&condition, mutex.native_handle(), &until) == ETIMEDOUT;
}

// Runs `wait` while another thread calls `end` after `span`.
template <class Wait, class End>
bool is_ended_after(int span, const Wait& wait, const End& end) {
  const std::jthread other([&] {
    std::this_thread::sleep_for(seconds{span});
    end();
  });
  return wait();
}

template <class Mutex, class Try>
bool fails_to_lock(const Try& attempt) {
  Mutex mutex;
  const std::lock_guard lock(mutex);
  return !std::async(std::launch::async, [&] { return attempt(mutex); }).get();
}

bool uses_timer(int span, const std::function<bool(int timer)>& wait) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  // Set by another thread, as an event loop's timers are.
  const bool came = is_ended_after(
      1, [&] { return wait(timer); },
      [&] {
        const itimerspec setting{.it_value = in(span - 1, CLOCK_MONOTONIC)};
        timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, nullptr);
      });
  close(timer);
  return came;
}

using Waits = std::map<std::string, std::function<bool(int)>>;

Waits sleeps() {
  return {
      {"sleep", [](int span) { return sleep(span) == 0; }},  // NOLINT(concurrency-mt-unsafe)
      {"usleep", [](int span) { return usleep(span * 1'000'000) == 0; }},
      {"clock_nanosleep",
       [](int span) {
         const timespec until = in(span);
         return clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr) == 0;
       }},
      {"thrd_sleep",
       [](int span) {
         const timespec time{.tv_sec = span};
         return thrd_sleep(&time, nullptr) == 0;
       }},
      {"sigtimedwait",
       [](int span) {
         const sigset_t none{};
         const timespec time{.tv_sec = span};
         return sigtimedwait(&none, nullptr, &time) == -1 && std::exchange(errno, 0) == EAGAIN;
       }},
      {"forked_child",
       [](int span) {
         const pid_t child = fork();
         if (child == 0) _exit(static_cast<int>(sleep(span)));  // NOLINT(concurrency-mt-unsafe)
         int status = 1;
         return waitpid(child, &status, 0) == child && status == 0;
       }},
  };
}

Waits descriptor_waits() {
  Waits all{
      {"ppoll",
       [](int span) {
         const timespec time{.tv_sec = span};
         return ppoll(nullptr, 0, &time, nullptr) == 0;
       }},
      {"read",
       [](int span) {
         char byte = 0;
         return read(Pipe(span).ends[0], &byte, 1) == 1;
       }},
      {"timerfd_polled",
       [](int span) {
         return uses_timer(span, [](int timer) { return epoll_for(timer, 9999) == 1; });
       }},
      {"timerfd_read",
       [](int span) {
         return uses_timer(span, [](int timer) {
           std::uint64_t count = 0;
           return read(timer, &count, sizeof count) > 0 && count == 1;
         });
       }},
  };
  const std::map<std::string, int (*)(int, int)> calls{
      {"poll", poll_for}, {"select", select_for}, {"epoll", epoll_for}};
  for (const auto& [name, call] : calls) {
    all[name] = [call = call](int span) { return call(Pipe().ends[0], span) == 0; };
    all[name + "_ended"] = [call = call](int span) {
      return call(Pipe(span).ends[0], 2 * span) == 1;
    };
  }
  return all;
}

Waits thread_waits() {
  return {
      {"condition", [](int span) { return times_out_on_condition(span, CLOCK_REALTIME); }},
      {"monotonic_condition",
       [](int span) { return times_out_on_condition(span, CLOCK_MONOTONIC); }},
      {"condition_ended",
       [](int span) {
         std::mutex mutex;
         std::condition_variable changed;
         const auto wait = [&] {
           std::unique_lock lock(mutex);
           return changed.wait_for(lock, seconds{2 * span}) == std::cv_status::no_timeout;
         };
         return is_ended_after(span, wait, [&] { changed.notify_one(); });
       }},
      {"c11_condition",
       [](int span) {
         mtx_t mutex{};
         cnd_t condition{};
         const timespec until = in(span);
         return mtx_lock(&mutex) == thrd_success &&
                cnd_timedwait(&condition, &mutex, &until) == thrd_timedout &&
                mtx_unlock(&mutex) == thrd_success;
       }},
      {"semaphore",
       [](int span) {
         sem_t semaphore;
         sem_init(&semaphore, 0, 0);
         const timespec until = in(span);
         return sem_timedwait(&semaphore, &until) == -1 && std::exchange(errno, 0) == ETIMEDOUT;
       }},
      {"semaphore_ended",
       [](int span) {
         sem_t semaphore;
         sem_init(&semaphore, 0, 0);
         const timespec until = in(2 * span);
         return is_ended_after(
             span, [&] { return sem_timedwait(&semaphore, &until) == 0; },
             [&] { sem_post(&semaphore); });
       }},
      {"shared_semaphore",
       [](int span) {
         sem_t semaphore;
         sem_init(&semaphore, 1, 0);
         const timespec until = in(span);
         return sem_timedwait(&semaphore, &until) == -1 && std::exchange(errno, 0) == ETIMEDOUT;
       }},
      {"future",
       [](int span) {
         std::promise<void> promise;
         const auto status = promise.get_future().wait_for(seconds{span});
         errno = 0;
         return status == std::future_status::timeout;
       }},
      {"future_ended",
       [](int span) {
         std::promise<void> promise;
         const auto future = promise.get_future();
         return is_ended_after(
             span, [&] { return future.wait_for(seconds{2 * span}) == std::future_status::ready; },
             [&] { promise.set_value(); });
       }},
      {"mutex_of_a_sleeper",
       [](int span) {
         std::mutex mutex;
         std::unique_lock lock(mutex);
         const std::jthread other([&] { const std::lock_guard later(mutex); });
         std::this_thread::sleep_for(seconds{span});
         lock.unlock();
         return true;
       }},
      {"timed_mutex",
       [](int span) {
         return fails_to_lock<std::timed_mutex>(
             [span](auto& mutex) { return mutex.try_lock_for(seconds{span}); });
       }},
      {"shared_mutex",
       [](int span) {
         return fails_to_lock<std::shared_timed_mutex>(
             [span](auto& mutex) { return mutex.try_lock_shared_for(seconds{span}); });
       }},
  };
}

std::array<double, 4> read_clocks() {
  const auto in_seconds = [](auto time) {
    return std::chrono::duration<double>(time.time_since_epoch()).count();
  };
  timeval day{};
  gettimeofday(&day, nullptr);
  return {in_seconds(std::chrono::steady_clock::now()),
          in_seconds(std::chrono::system_clock::now()),
          static_cast<double>(day.tv_sec) + static_cast<double>(day.tv_usec) / 1e6,
          static_cast<double>(time(nullptr))};
}

}  // namespace

const Waits& waits() {
  static const Waits all = [] {
    Waits found = sleeps();
    found.merge(descriptor_waits());
    found.merge(thread_waits());
    return found;
  }();
  return all;
}

std::string check_wait(const std::string& name, int span) {
  const auto before = read_clocks();
  errno = 0;
  if (!waits().at(name)(span)) return name + " did not end as it should";
  // The waits in other threads, and the futex of a future, may leave EAGAIN.
  if (errno != 0 && errno != EAGAIN) return name + " left errno " + std::to_string(errno);
  const auto after = read_clocks();
  for (std::size_t clock = 0; clock < before.size(); ++clock) {
    const double took = after.at(clock) - before.at(clock);
    if (took < span || took > span * 1.1)
      return name + " took " + std::to_string(took) + " s on clock " + std::to_string(clock);
  }
  return {};
}

}  // namespace clock_tests
