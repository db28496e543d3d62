// poll, select and epoll. Each waits in ppoll, with the thread's wake socket added.
#include "mini_broker/runs/clock/hooks/polling.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <span>

#include "mini_broker/runs/clock/hooks/sockets.hpp"
#include "mini_broker/runs/clock/hooks/timers.hpp"
#include "mini_broker/runs/clock/hooks/waiting.hpp"

namespace mini_broker::virtual_time {
namespace {

// The descriptors of one wait, with room for one more.
class PollSet {
 public:
  explicit PollSet(std::size_t most)
      : all_(most < few_.size() ? few_.data()
                                : static_cast<pollfd*>(std::calloc(most + 1, sizeof(pollfd)))) {}
  PollSet(const PollSet&) = delete;
  PollSet& operator=(const PollSet&) = delete;
  ~PollSet() {
    if (all_ != few_.data()) std::free(all_);
  }

  [[nodiscard]] bool has_memory() const { return all_ != nullptr; }
  void add(int descriptor, int events) {
    all_[count_++] = {.fd = descriptor, .events = static_cast<short>(events)};
  }
  [[nodiscard]] std::span<const pollfd> given() const { return {all_, count_}; }

  // After `sleep`: whether something other than the cluster or the clock has ended it.
  [[nodiscard]] bool was_woken_by_thread(Member& member) const {
    return std::ranges::any_of(given(), [&](const pollfd& one) {
      return one.revents != 0 && !leads_inside(member, one.fd);
    });
  }

  // False if a signal handler ran.
  bool sleep(int wake_socket, const timespec& limit, const sigset_t* mask) {
    all_[count_] = {.fd = wake_socket, .events = POLLIN};
    if (MINI_BROKER_REAL(ppoll)(all_, count_ + 1, &limit, mask) < 0) return errno != EINTR;
    char byte = 0;
    if (all_[count_].revents != 0) MINI_BROKER_REAL(recv)(wake_socket, &byte, 1, MSG_DONTWAIT);
    return true;
  }

 private:
  std::array<pollfd, 32> few_;
  pollfd* all_;
  std::size_t count_ = 0;
};

// `look` makes the program's call without waiting. Its result is returned, unless that is 0 before
// the deadline.
template <class Look>
int wait_for_descriptors(Member& member, PollSet& set, Nanos deadline, const sigset_t* mask,
                         const Look& look) {
  while (true) {
    fire_timers(member);
    const int ready = look();
    if (ready != 0) return ready;
    const int error_before = errno;
    const bool is_outside = note_waiting(member, set.given());
    if (member.peek() >= deadline) {
      errno = error_before;
      return 0;
    }
    const int socket = member.wake_socket();
    const Nanos next_timer = fire_timers(member);
    Wait wait(member, {.deadline = std::min(deadline, next_timer),
                       .waker = socket < 0 ? Waker::itself : Waker::socket,
                       .is_outside = is_outside,
                       .settles = true});
    // Another thread may have set a timer before it could see this wait.
    if (fire_timers(member) == next_timer) {
      wait.settle(set.given());
      if (!set.sleep(socket, wait.real_limit(), mask)) return fail_with(EINTR);
    }
    wait.end();
    if (member.takes_turns && set.was_woken_by_thread(member)) wait_for_turn(member);
    errno = error_before;
  }
}

Nanos deadline_in(Member& member, const timespec* span) {
  return span == nullptr ? never : member.deadline_after(nanos_of(*span));
}

Nanos deadline_in(Member& member, int milliseconds) {
  return milliseconds < 0 ? never : member.deadline_after(milliseconds * millisecond);
}

// The calling thread, unless the real call has to refuse the timeout.
Member* member_for_span(const timespec* span) {
  return span == nullptr || is_valid(span) ? Member::self() : nullptr;
}

constexpr timespec no_time{};

int poll_until(Member& member, std::span<pollfd> polled, Nanos deadline, const sigset_t* mask) {
  PollSet set(polled.size());
  if (!set.has_memory()) return fail_with(ENOMEM);
  for (const pollfd& one : polled) set.add(one.fd, one.events);
  return wait_for_descriptors(member, set, deadline, mask, [&] {
    return MINI_BROKER_REAL(ppoll)(polled.data(), polled.size(), &no_time, mask);
  });
}

int select_until(Member& member, int count, const std::array<fd_set*, 3>& sets, Nanos deadline,
                 const sigset_t* mask) {
  constexpr std::array<int, 3> events{POLLIN, POLLOUT, POLLPRI};
  // A set may be longer or shorter than an fd_set.
  const auto word_of = [&](std::size_t kind, int descriptor) -> unsigned long& {
    return reinterpret_cast<unsigned long*>(sets[kind])[descriptor / NFDBITS];
  };
  const auto bit_of = [](int descriptor) {
    return 1UL << static_cast<unsigned>(descriptor % NFDBITS);
  };
  PollSet set(static_cast<std::size_t>(count));
  if (!set.has_memory()) return fail_with(ENOMEM);
  for (int descriptor = 0; descriptor < count; ++descriptor) {
    int wanted = 0;
    for (std::size_t kind = 0; kind < sets.size(); ++kind) {
      if (sets[kind] != nullptr && (word_of(kind, descriptor) & bit_of(descriptor)) != 0)
        wanted |= events[kind];
    }
    if (wanted != 0) set.add(descriptor, wanted);
  }
  return wait_for_descriptors(member, set, deadline, mask, [&] {
    for (const pollfd& one : set.given()) {
      for (std::size_t kind = 0; kind < sets.size(); ++kind) {
        if ((one.events & events[kind]) != 0) word_of(kind, one.fd) |= bit_of(one.fd);
      }
    }
    return MINI_BROKER_REAL(pselect)(count, sets[0], sets[1], sets[2], &no_time, mask);
  });
}

int epoll_until(Member& member, int epoll, epoll_event* events, int most, Nanos deadline,
                const sigset_t* mask) {
  PollSet set(1);
  set.add(epoll, POLLIN);
  return wait_for_descriptors(member, set, deadline, mask, [&] {
    return MINI_BROKER_REAL(epoll_pwait)(epoll, events, most, 0, mask);
  });
}

}  // namespace

void wait_for_timer(Member& member, int descriptor) {
  const KeptErrno kept;
  pollfd readable{.fd = descriptor, .events = POLLIN};
  const bool blocks = (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  while (poll_until(member, {&readable, 1}, blocks ? never : 0, nullptr) < 0 && errno == EINTR) {
  }
}

MINI_BROKER_HOOK int poll(pollfd* polled, nfds_t count, int timeout) {
  Member* member = Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(poll)(polled, count, timeout);
  return poll_until(*member, {polled, count}, deadline_in(*member, timeout), nullptr);
}

MINI_BROKER_HOOK int ppoll(pollfd* polled, nfds_t count, const timespec* span,
                           const sigset_t* mask) {
  Member* member = member_for_span(span);
  if (member == nullptr) return MINI_BROKER_REAL(ppoll)(polled, count, span, mask);
  return poll_until(*member, {polled, count}, deadline_in(*member, span), mask);
}

MINI_BROKER_HOOK int select(int count, fd_set* reading, fd_set* writing, fd_set* urgent,
                            timeval* span) {
  const bool is_refused = count < 0 || (span != nullptr && (span->tv_sec < 0 || span->tv_usec < 0));
  Member* member = is_refused ? nullptr : Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(select)(count, reading, writing, urgent, span);
  const Nanos deadline =
      span == nullptr
          ? never
          : member->deadline_after(nanos_of({span->tv_sec, span->tv_usec * microsecond}));
  const int ready = select_until(*member, count, {reading, writing, urgent}, deadline, nullptr);
  if (deadline != never) {
    const Nanos left = std::max<Nanos>(deadline - member->peek(), 0);
    *span = {left / second, left % second / microsecond};
  }
  return ready;
}

MINI_BROKER_HOOK int pselect(int count, fd_set* reading, fd_set* writing, fd_set* urgent,
                             const timespec* span, const sigset_t* mask) {
  Member* member = count < 0 ? nullptr : member_for_span(span);
  if (member == nullptr)
    return MINI_BROKER_REAL(pselect)(count, reading, writing, urgent, span, mask);
  return select_until(*member, count, {reading, writing, urgent}, deadline_in(*member, span), mask);
}

MINI_BROKER_HOOK int epoll_pwait(int epoll, epoll_event* events, int most, int timeout,
                                 const sigset_t* mask) {
  Member* member = Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(epoll_pwait)(epoll, events, most, timeout, mask);
  return epoll_until(*member, epoll, events, most, deadline_in(*member, timeout), mask);
}

MINI_BROKER_HOOK int epoll_wait(int epoll, epoll_event* events, int most, int timeout) {
  if (Member::self() == nullptr) return MINI_BROKER_REAL(epoll_wait)(epoll, events, most, timeout);
  return epoll_pwait(epoll, events, most, timeout, nullptr);
}

#if __GLIBC_PREREQ(2, 35)
MINI_BROKER_HOOK int epoll_pwait2(int epoll, epoll_event* events, int most, const timespec* span,
                                  const sigset_t* mask) {
  Member* member = member_for_span(span);
  if (member == nullptr) return MINI_BROKER_REAL(epoll_pwait2)(epoll, events, most, span, mask);
  return epoll_until(*member, epoll, events, most, deadline_in(*member, span), mask);
}
#endif

// What _FORTIFY_SOURCE turns the calls into.
// NOLINTBEGIN(readability-identifier-naming)
MINI_BROKER_HOOK int __poll_chk(pollfd* polled, nfds_t count, int timeout, std::size_t room) {
  require_room(count, room / sizeof *polled);
  return poll(polled, count, timeout);
}

MINI_BROKER_HOOK int __ppoll_chk(pollfd* polled, nfds_t count, const timespec* span,
                                 const sigset_t* mask, std::size_t room) {
  require_room(count, room / sizeof *polled);
  return ppoll(polled, count, span, mask);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace mini_broker::virtual_time
