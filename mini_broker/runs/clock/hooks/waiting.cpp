#include "mini_broker/runs/clock/hooks/waiting.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace mini_broker::virtual_time {

// One for each thread that has made an ObjectWait, on any clock of this process.
struct Sleeper {
  std::atomic<bool> is_taken;
  std::atomic<const void*> object;
  std::atomic<ThreadSlot*> slot;
  std::atomic<std::uint32_t> which;
  std::atomic<std::uint64_t> ticket;
  // Threads that are using `slot`, whose page must stay mapped.
  std::atomic<int> visitors;
};

namespace {

Slots<Sleeper> sleepers;
std::atomic<std::uint64_t> tickets;
// By a hash of the object, so that most signals need no search.
std::array<std::atomic<int>, 251> sleeper_counts;

std::atomic<int>& sleeper_count(const void* object) {
  return sleeper_counts[reinterpret_cast<std::uintptr_t>(object) % sleeper_counts.size()];
}

void wake_futex(std::atomic<std::uint32_t>& word) {
  const KeptErrno kept;
  call_kernel(SYS_futex, &word, FUTEX_WAKE, 1);
}

void wake_host(Page& page) {
  if (page.host_listens.exchange(false)) wake_futex(page.activity);
}

void release(Sleeper& sleeper) {
  if (const void* object = sleeper.object.exchange(nullptr)) --sleeper_count(object);
}

bool signal_sleeper(Sleeper& sleeper, const void* object) {
  ++sleeper.visitors;
  const std::uint32_t which = sleeper.which;
  ThreadSlot* slot = sleeper.object == object ? sleeper.slot.load() : nullptr;
  const bool woke = slot != nullptr && slot->end(which, Phase::signalled);
  if (woke) wake_futex(slot->wait);
  --sleeper.visitors;
  return woke;
}

// A process that outlives the host goes on in real time.
void check_on_host(Page& page) {
  if (page.flow_offset == Page::standing && kill(page.host, 0) != 0 && errno == ESRCH)
    page.flow_offset = page.now - real_now();
}

}  // namespace

Wait::Wait(Member& member, const Terms& terms)
    : member_(member),
      deadline_(round_up(terms.deadline, terms.grain)),
      which_((member.slot->wait | ThreadSlot::phase_bits) + 1 +
             static_cast<std::uint32_t>(Phase::waiting)),
      will_settle_(terms.settles) {
  if (terms.may_block) member.readings = 0;
  ThreadSlot& slot = *member.slot;
  slot.deadline = deadline_;
  slot.waker = terms.waker;
  slot.waits_outside = terms.is_outside;
  slot.wait = which_;
  ++member.page->activity;
  if (terms.may_block && !terms.settles) wake_host(*member.page);
}

void Wait::settle(std::span<const pollfd> polled) {
  if (!std::exchange(will_settle_, false)) return;
  ThreadSlot& slot = *member_.slot;
  // Those that take turns are librdkafka's, which block all signals.
  if (member_.takes_turns && slot.waker != Waker::itself && polled.size() <= slot.watched.size()) {
    for (std::size_t i = 0; i < slot.watched.size(); ++i)
      slot.watched[i] = i < polled.size() ? Watched{polled[i].fd, polled[i].events} : Watched{};
    // It may have woken another since its wait began, by freeing a lock.
    ++member_.page->activity;
    slot.plain_wait = which_;
  }
  ++member_.page->activity;
  wake_host(*member_.page);
}

timespec Wait::real_limit() const {
  Page& page = *member_.page;
  if (member_.slot == &member_.spare_slot || member_.slot->waker == Waker::itself)
    return timespec_of(millisecond);
  constexpr Nanos longest = 2 * second;
  const KeptErrno kept;
  if (real_now() - page.stood_at_real >= longest) check_on_host(page);
  if (page.flow_offset == Page::standing) return timespec_of(longest);
  return timespec_of(std::clamp<Nanos>(deadline_ - member_.peek(), 0, longest));
}

bool Wait::sleep() {
  const KeptErrno kept;
  settle();
  const timespec limit = real_limit();
  // With a timeout, the kernel does not restart the call after a handler.
  return call_kernel(SYS_futex, &member_.slot->wait, FUTEX_WAIT, which_, &limit) == 0 ||
         errno != EINTR;
}

Phase Wait::end() {
  if (std::exchange(has_ended_, true)) return Phase::working;
  ++member_.page->activity;
  return ThreadSlot::phase_of(member_.slot->wait.fetch_and(~ThreadSlot::phase_bits));
}

void wait_for_turn(Member& member) {
  if (member.page->flow_offset != Page::standing) return;
  Wait wait(member, {.deadline = member.page->stood_at, .grain = 1, .settles = true});
  while (!wait.is_over() && member.page->flow_offset == Page::standing &&
         member.slot != &member.spare_slot) {
    wait.sleep();
  }
}

ObjectWait::ObjectWait(Member& member, const void* object, Nanos deadline)
    : member_(member),
      deadline_(deadline),
      wait_(member, {.deadline = deadline, .settles = true}),
      sleeper_(member.sleeper) {
  if (sleeper_ == nullptr) {
    sleeper_ = member.sleeper =
        sleepers.claim([](Sleeper& candidate) { return !candidate.is_taken.exchange(true); });
    member.clean_up_later();
  }
  if (sleeper_ == nullptr) {
    member.slot->waker = Waker::itself;
    return;
  }
  release(*sleeper_);
  sleeper_->slot = member.slot;
  sleeper_->which = wait_.which();
  sleeper_->ticket = ++tickets;
  sleeper_->object = object;
  ++sleeper_count(object);
}

ObjectWait::~ObjectWait() {
  if (sleeper_ != nullptr) release(*sleeper_);
}

Woken ObjectWait::sleep(bool just_once) {
  bool is_undisturbed = true;
  while (is_undisturbed && !wait_.is_over() && member_.peek() < deadline_) {
    is_undisturbed = wait_.sleep();
    if (just_once || sleeper_ == nullptr) break;
  }
  if (wait_.end() == Phase::signalled) return Woken::by_signal_call;
  if (member_.peek() >= deadline_) return Woken::at_deadline;
  return is_undisturbed ? Woken::for_nothing : Woken::by_handler;
}

int wake_sleepers(const void* object, int most) {
  if (sleeper_count(object) == 0) return 0;
  // A thread that waits again at once is not woken twice.
  const std::uint64_t last_ticket = tickets;
  int woken = 0;
  for (std::uint64_t tried = 0; woken < most;) {
    Sleeper* first = nullptr;
    std::uint64_t first_ticket = last_ticket + 1;
    for (Sleeper& sleeper : sleepers) {
      const std::uint64_t ticket = sleeper.object == object ? sleeper.ticket.load() : 0;
      if (ticket <= tried || ticket >= first_ticket) continue;
      first = &sleeper;
      first_ticket = ticket;
    }
    if (first == nullptr) break;
    tried = first_ticket;
    if (signal_sleeper(*first, object)) ++woken;
  }
  return woken;
}

void free_sleeper(Member& member) {
  Sleeper* sleeper = std::exchange(member.sleeper, nullptr);
  if (sleeper == nullptr) return;
  release(*sleeper);
  while (sleeper->visitors > 0) sched_yield();
  sleeper->is_taken = false;
}

void forget_sleepers() {
  for (Sleeper& sleeper : sleepers) {
    release(sleeper);
    sleeper.visitors = 0;
    sleeper.is_taken = false;
  }
}

}  // namespace mini_broker::virtual_time
