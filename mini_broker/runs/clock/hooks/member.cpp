// Which clock a thread is on: that of the thread which started it, or in a preloaded process the
// one that the environment names.
#include "mini_broker/runs/clock/hooks/member.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <threads.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "mini_broker/runs/clock/hooks/sockets.hpp"
#include "mini_broker/runs/clock/hooks/timers.hpp"
#include "mini_broker/runs/clock/hooks/waiting.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): ThreadSanitizer defines it.
extern "C" __attribute__((weak)) void __tsan_init();

namespace mini_broker::virtual_time {
namespace {

__attribute__((tls_model("initial-exec"))) thread_local constinit Member this_member{};
std::atomic<pid_t> this_process;
pthread_key_t member_key;
pthread_once_t process_once = PTHREAD_ONCE_INIT;

#ifdef MINI_BROKER_PRELOADED
constexpr bool is_preloaded = true;
#else
constexpr bool is_preloaded = false;
#endif

ThreadId own_id() { return {getpid(), static_cast<std::int32_t>(call_kernel(SYS_gettid))}; }

bool still_has_socket(const Member& member) {
  struct stat status {};
  return member.socket_inode != 0 && fstat(member.socket, &status) == 0 &&
         S_ISSOCK(status.st_mode) && status.st_ino == member.socket_inode;
}

void close_wake_socket(Member& member) {
  if (still_has_socket(member)) real_close(member.socket);
  member.socket_inode = 0;
}

void take_slot(Page& page, ThreadSlot* slot) {
  this_member.slot = slot != nullptr ? slot : &this_member.spare_slot;
  this_member.slot->id = own_id();
  this_member.page = &page;
  this_member.clean_up_later();
}

ThreadSlot* claim_for_child(Member& parent, std::uint32_t process_number) {
  return parent.page->claim_thread({.process = this_process},
                                   mix(parent.slot->lineage, ++parent.children), process_number);
}

void on_thread_end(void* /*member*/) {
  const KeptErrno kept;
  close_wake_socket(this_member);
  free_sleeper(this_member);
  if (is_preloaded) return;
  // The host may unmap the page from here on.
  this_member.page = nullptr;
  this_member.slot->has_ended = true;
}

void on_fork_in_child() {
  const KeptErrno kept;
  this_process = getpid();
  forget_sleepers();
  forget_sockets();
  forget_timers();
  Member& member = this_member;
  if (member.page == nullptr) return;
  close_wake_socket(member);
  member.sleeper = nullptr;
  member.jitter_caller = nullptr;
  ThreadSlot* reserved = member.forked_slot;
  take_slot(*member.page,
            reserved != nullptr ? reserved : member.page->claim_thread(own_id(), 0, 0));
}

void prepare_process() {
  this_process = getpid();
  pthread_key_create(&member_key, on_thread_end);
  pthread_atfork(nullptr, nullptr, on_fork_in_child);
}

#ifdef MINI_BROKER_PRELOADED

enum class Joining { not_begun, begun, over };
std::atomic<Joining> joining;
std::atomic<Page*> process_page;

Page* map_page() {
  const char* path = std::getenv(page_variable);  // NOLINT(concurrency-mt-unsafe)
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  struct stat status {};
  const bool fits = fstat(file, &status) == 0 && status.st_size == sizeof(Page);
  void* memory =
      fits ? mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  real_close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Page*>(memory);
}

// Another library's constructor may call a hook before ours has run.
__attribute__((constructor)) void join_process() {
  Joining expected = Joining::not_begun;
  if (!joining.compare_exchange_strong(expected, Joining::begun)) return;
  const KeptErrno kept;
  if (Page* page = &__tsan_init == nullptr ? map_page() : nullptr) {
    pthread_once(&process_once, prepare_process);
    // The new slot comes first, so that the process is never out of the host's sight.
    ThreadSlot* own = page->claim_thread(own_id(), 0, 0);
    for (ThreadSlot& slot : page->threads) {
      if (&slot != own && slot.id.load().process == this_process) Page::free_thread(slot);
    }
    take_slot(*page, own);
    process_page = page;
  }
  joining = Joining::over;
}

// For a thread that no hook saw start.
Member* join_thread() {
  if (joining == Joining::not_begun) join_process();
  Page* page = process_page;
  if (page == nullptr) return nullptr;
  const KeptErrno kept;
  if (this_member.page == nullptr) take_slot(*page, page->claim_thread(own_id(), 0, 0));
  return &this_member;
}

#else

Member* join_thread() { return nullptr; }

#endif

template <class Result>
struct ThreadStart {
  static Result run(void* given) {
    const ThreadStart start = *static_cast<ThreadStart*>(given);
    std::free(given);
    take_slot(*start.page, start.slot);
    this_member.takes_turns = std::is_same_v<Result, int>;
    if (this_member.takes_turns) wait_for_turn(this_member);
    return start.function(start.argument);
  }

  Result (*function)(void*);
  void* argument;
  Page* page;
  ThreadSlot* slot;
};

// `create` starts a thread as the real call does, and returns 0 if it could.
template <class Result, class Create>
int start_thread(Result (*function)(void*), void* argument, const Create& create) {
  Member* member = Member::self();
  using Start = ThreadStart<Result>;
  auto* start = member == nullptr ? nullptr : static_cast<Start*>(std::malloc(sizeof(Start)));
  if (start == nullptr) return create(function, argument);
  ThreadSlot* slot = claim_for_child(*member, member->slot->process_number);
  *start = {function, argument, member->page, slot};
  const int result = create(&Start::run, start);
  if (result != 0) {
    if (slot != nullptr) Page::free_thread(*slot);
    std::free(start);
  }
  return result;
}

}  // namespace

Member* Member::self() { return this_member.page != nullptr ? &this_member : join_thread(); }

Nanos Member::read(Nanos tick) {
  if (page->flow_offset != Page::standing) return peek();
  // A loop that spins on the clock ends, but not sooner than it would in real time.
  const Nanos ticked = page->now - page->stood_at;
  if (ticked >= millisecond && ticked >= real_now() - page->stood_at_real) return page->now;
  constexpr std::uint32_t readings_before_spinning = 50;
  if (readings < readings_before_spinning) ++readings;
  if (readings < readings_before_spinning) return page->now += tick;
  return raise_to(page->now, round_up(page->now + 1, microsecond));
}

Nanos Member::start_of(clockid_t clock) const {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
      return page->wall_start;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
      return page->monotonic_start;
    default:
      return -1;
  }
}

Nanos Member::deadline_after(Nanos span) { return span > never / 2 ? never : peek() + span; }

Nanos Member::deadline_at(clockid_t clock, const timespec& time) const {
  const Nanos nanos = nanos_of(time);
  return nanos == never ? never : nanos - start_of(clock);
}

// The program may have closed it, or put another file in its place.
int Member::wake_socket() {
  if (still_has_socket(*this)) return socket;
  socket_inode = 0;
  socket = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket < 0) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  struct stat status {};
  if (bind(socket, plain, sizeof address.sun_family) != 0 ||
      getsockname(socket, plain, &length) != 0 || fstat(socket, &status) != 0) {
    real_close(socket);
    return -1;
  }
  SocketName name{};
  std::memcpy(name.data(), address.sun_path, socket_name_length);
  slot->address = name;
  socket_inode = status.st_ino;
  clean_up_later();
  return socket;
}

PaceSlot* Member::claim_pace(bool is_for_timer) const {
  PaceSlot* slot = page->paces.claim([](PaceSlot& candidate) {
    std::int32_t nobody = 0;
    return candidate.process.compare_exchange_strong(nobody, this_process);
  });
  if (slot != nullptr) slot->is_for_timer = is_for_timer;
  return slot;
}

void Member::clean_up_later() { pthread_setspecific(member_key, this); }

bool borrows_memory() { return getpid() != this_process; }

#ifndef MINI_BROKER_PRELOADED
MINI_BROKER_HOOK const LinkedHooks* mini_broker_linked_hooks() {
  static constexpr LinkedHooks hooks{.are_usable = [] { return &__tsan_init == nullptr; },
                                     .enter =
                                         [](Page& page, ThreadSlot& slot) {
                                           pthread_once(&process_once, prepare_process);
                                           take_slot(page, &slot);
                                         }};
  return &hooks;
}
#endif

MINI_BROKER_HOOK int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                    void* (*function)(void*), void* argument) noexcept {
  return start_thread(function, argument, [&](void* (*run)(void*), void* given) {
    return MINI_BROKER_REAL(pthread_create)(thread, attributes, run, given);
  });
}

// Weak, as are the other C11 hooks, since programs for ThreadSanitizer bring their own.
MINI_BROKER_HOOK __attribute__((weak)) int thrd_create(thrd_t* thread, thrd_start_t function,
                                                       void* argument) {
  return start_thread(function, argument, [&](thrd_start_t run, void* given) {
    return MINI_BROKER_REAL(thrd_create)(thread, run, given);
  });
}

// The child has its slot before it exists, or a parent that ends at once would hide it.
MINI_BROKER_HOOK pid_t fork() noexcept {
  Member* member = Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(fork)();
  ThreadSlot* slot = member->forked_slot = claim_for_child(*member, 0);
  const pid_t child = MINI_BROKER_REAL(fork)();
  member->forked_slot = nullptr;
  if (slot == nullptr || child == 0) return child;
  ThreadId unstarted{.process = this_process};
  slot->id.compare_exchange_strong(unstarted, child < 0 ? ThreadId{} : ThreadId{child, child});
  return child;
}

}  // namespace mini_broker::virtual_time
