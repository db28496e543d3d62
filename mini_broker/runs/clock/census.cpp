#include "mini_broker/runs/clock/census.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <set>
#include <utility>

#include "mini_broker/runs/clock/shared_page.hpp"

namespace mini_broker::virtual_time {
namespace {

bool is_waiting(const ThreadSlot* slot) {
  return slot != nullptr && ThreadSlot::phase_of(slot->wait) == Phase::waiting;
}

bool is_gone(ThreadId id) {
  const int result = id.thread == 0 ? kill(id.process, 0) : tgkill(id.process, id.thread, 0);
  return result != 0 && errno == ESRCH;
}

}  // namespace

void Census::add_process(int process) {
  if (process != page_.host) add_thread({process, process});
}

void Census::add_server(int thread) { add_thread({page_.host, thread}).is_server = true; }

Census::Thread& Census::add_thread(ThreadId id) {
  const auto [entry, is_new] = threads_.try_emplace(id.thread, id);
  if (!is_new) return entry->second;
  if (id.process != page_.host) ++processes_[id.process].threads;
  last_process_id_.clear();
  return entry->second;
}

void Census::drop_thread(int thread) {
  const auto gone = threads_.extract(thread);
  last_process_id_.clear();
  if (ThreadSlot* slot = gone.mapped().slot; slot != nullptr && slot->id.load().thread == thread)
    Page::free_thread(*slot);
  const auto process = processes_.find(gone.mapped().id.process);
  if (process != processes_.end() && --process->second.threads == 0) processes_.erase(process);
}

bool Census::found_one_at_work() const {
  const auto found = threads_.find(last_busy_);
  return found != threads_.end() && found->second.slot != nullptr &&
         !is_waiting(found->second.slot);
}

bool Census::is_running(int process) const {
  const auto found = processes_.find(process);
  return found != processes_.end() && !found->second.has_ended;
}

bool Census::read_slots() {
  for (auto& [id, thread] : threads_) thread.slot = nullptr;
  bool all_have_started = true;
  for (ThreadSlot& slot : page_.threads) {
    const ThreadId id = slot.id;
    if (id.thread != 0) {
      add_thread(id).slot = &slot;
    } else if (id.process != 0) {
      all_have_started = false;
    }
  }
  return all_have_started;
}

// Only if the machine has started a thread or a process since the last time. A thread that has
// slept since then has no new child, unless it has inherited those of one that ended.
void Census::find_children() {
  const std::string_view load = load_.read();
  const std::string last_id(load.substr(load.rfind(' ') + 1));
  if (last_id == last_process_id_ && !last_id.empty()) return;
  const bool lists_all = last_process_id_.empty();
  for (auto& [id, thread] : threads_) {
    const std::uint32_t wait = thread.slot == nullptr ? 0 : thread.slot->wait.load();
    const bool has_slept = std::exchange(thread.listed_in, wait) == wait &&
                           ThreadSlot::phase_of(wait) == Phase::waiting;
    if (thread.is_server || (has_slept && !lists_all)) continue;
    for (const int child : children_of(thread.id)) add_process(child);
  }
  last_process_id_ = last_id;
}

std::optional<Hindrance::Kind> Census::what_is_awaited() {
  using Kind = Hindrance::Kind;
  const Nanos now = real_monotonic_time();
  if (page_.paced_until > now) return Kind::server;
  for (PaceSlot& pace : page_.paces) {
    const int process = pace.process;
    if (process != 0 && pace.until > now && (process == page_.host || is_running(process)))
      return pace.is_for_timer ? Kind::timer : Kind::server;
  }
  const bool awaits_reply = std::ranges::any_of(threads_, [](const auto& entry) {
    const Thread& thread = entry.second;
    return !thread.has_ended && is_waiting(thread.slot) && thread.slot->waits_outside;
  });
  return awaits_reply ? std::optional(Kind::server) : std::nullopt;
}

Census::Finding Census::outside(Hindrance hindrance) {
  hindrance_ = hindrance;
  return Finding::outside;
}

Census::Finding Census::look() {
  const bool all_have_started = read_slots();
  if (const auto awaited = what_is_awaited()) return outside({*awaited});
  if (!all_have_started) return Finding::busy;
  for (auto& [id, process] : processes_) process.first_thread_sleeps = false;
  if (const auto suspect = threads_.find(std::exchange(last_busy_, 0)); suspect != threads_.end()) {
    if (!is_plainly_asleep(suspect->second) &&
        read_state(suspect->second.stat).kind == ThreadState::Kind::running) {
      last_busy_ = suspect->first;
      return Finding::busy;
    }
  }
  const Nanos time_before = unpublished_time();
  const std::size_t count_before = threads_.size();
  find_children();
  if (threads_.size() != count_before) {
    last_process_id_.clear();
    return Finding::busy;
  }
  waiting_.clear();
  for (auto& [id, thread] : threads_) {
    last_busy_ = id;
    if (const Finding finding = look_at(thread); finding != Finding::idle) return finding;
  }
  last_busy_ = 0;
  // One that ran meanwhile may have woken another that was seen asleep before.
  return unpublished_time() == time_before ? Finding::idle : Finding::busy;
}

// A thread ends its wait before it reads, so what has woken it is still there, or else
// Page::activity has changed.
bool Census::is_plainly_asleep(const Thread& thread) const {
  if (!is_waiting(thread.slot) || thread.slot->plain_wait != thread.slot->wait) return false;
  std::array<pollfd, std::tuple_size_v<decltype(ThreadSlot::watched)>> polled{};
  nfds_t count = 0;
  for (const Watched one : thread.slot->watched) {
    if (one.events != 0) polled.at(count++) = {one.descriptor, static_cast<short>(one.events), 0};
  }
  if (thread.id.process == page_.host) return count == 0 || poll(polled.data(), count, 0) == 0;
  return thread.slot->waker == Waker::futex && processes_.at(thread.id.process).first_thread_sleeps;
}

// Unless the result is `idle`, it may have changed `threads_`.
Census::Finding Census::look_at(Thread& thread) {
  using Kind = ThreadState::Kind;
  if (is_plainly_asleep(thread)) {
    waiting_.push_back(thread.slot);
    return Finding::idle;
  }
  const ThreadState state = read_state(thread.stat);
  if (state.kind == Kind::unreadable) return outside({Hindrance::Kind::unknown_call});
  if (state.kind == Kind::gone) {
    drop_thread(thread.id.thread);
    return Finding::busy;
  }
  if (state.kind == Kind::running) return Finding::busy;
  if (state.kind == Kind::in_debugger) return Finding::in_debugger;
  const auto process = processes_.find(thread.id.process);
  if (process != processes_.end()) {
    if (state.threads_in_process > process->second.threads) {
      for (const int other : threads_of(thread.id.process)) add_thread({thread.id.process, other});
      return Finding::busy;
    }
    if (thread.id.thread == thread.id.process)
      process->second.first_thread_sleeps = state.kind == Kind::asleep;
    process->second.has_ended = state.kind == Kind::ended && state.threads_in_process <= 1;
  }
  // Its end may have woken a thread that was seen asleep before.
  if (state.kind == Kind::ended) {
    if (std::exchange(thread.has_ended, true)) return Finding::idle;
    last_process_id_.clear();
    return Finding::busy;
  }
  if (state.kind == Kind::stopped) return Finding::idle;
  if (!is_waiting(thread.slot)) return look_at_unpublished(thread);
  waiting_.push_back(thread.slot);
  return Finding::idle;
}

Census::Finding Census::look_at_unpublished(Thread& thread) {
  using Kind = Blocked::Kind;
  const bool is_ours = thread.id.process == page_.host;
  const Nanos time = is_ours ? processor_time_of_thread(thread.id.thread)
                             : processor_time_of_process(thread.id.process);
  if (thread.idle_at == time) return Finding::idle;
  const Blocked blocked = read_blocked(thread.id);
  if (blocked.kind == Kind::not_at_all) return Finding::busy;
  if (thread.is_server && blocked.kind != Kind::in_epoll) return Finding::busy;
  if (!thread.is_server && blocked.kind != Kind::idly) {
    if (blocked.kind != Kind::on_futex)
      return outside({Hindrance::Kind::unknown_call, blocked.call.value_or(-1)});
    // In this process, a lock may be held by a thread that is not of the run.
    if (is_ours) {
      const bool is_held_within = blocked.mutex != 0 && threads_.contains(owner_of(blocked.mutex));
      return is_held_within ? Finding::idle : outside({Hindrance::Kind::lock});
    }
  }
  thread.idle_at = time;
  return Finding::idle;
}

// Page::activity covers the threads that wait in a way that they publish.
Nanos Census::unpublished_time() const {
  Nanos sum = 0;
  for (const auto& [id, process] : processes_) sum += processor_time_of_process(id);
  for (const auto& [id, thread] : threads_) {
    if (thread.id.process == page_.host && !is_waiting(thread.slot))
      sum += processor_time_of_thread(id);
  }
  return sum;
}

Nanos Census::processor_time() const {
  Nanos sum = 0;
  for (const auto& [id, process] : processes_) sum += processor_time_of_process(id);
  for (const auto& [id, thread] : threads_) {
    if (thread.id.process == page_.host) sum += processor_time_of_thread(id);
  }
  return sum;
}

int Census::crowding() {
  constexpr long most = 30;
  static const long processors = std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
  // As in "0.20 0.18 0.12 3/80 11206", where 3 threads are running.
  const std::string_view load = load_.read();
  const std::size_t before = load.rfind(' ', load.find('/'));
  const long running =
      before == std::string_view::npos ? 0 : std::strtol(load.data() + before, nullptr, 10);
  return static_cast<int>(std::clamp((running + processors - 1) / processors, 1L, most));
}

void Census::number_processes() {
  std::set<int> unnumbered;
  for (const ThreadSlot& slot : page_.threads) {
    const ThreadId id = slot.id;
    if (id.thread != 0 && slot.process_number == 0) unnumbered.insert(id.process);
  }
  if (unnumbered.empty()) return;
  // 1 is this process.
  for (const int process : unnumbered)
    numbers_.try_emplace(process, static_cast<std::uint32_t>(numbers_.size()) + 2);
  for (ThreadSlot& slot : page_.threads) {
    const ThreadId id = slot.id;
    if (id.thread != 0 && slot.process_number == 0) slot.process_number = number_of(id.process);
  }
}

std::uint32_t Census::number_of(int process) const {
  const auto found = numbers_.find(process);
  return found == numbers_.end() ? 0 : found->second;
}

void Census::sweep() {
  read_slots();
  std::vector<int> gone;
  for (const auto& [id, thread] : threads_) {
    if (is_gone(thread.id)) gone.push_back(id);
  }
  for (const int thread : gone) drop_thread(thread);
  for (ThreadSlot& slot : page_.threads) {
    const ThreadId id = slot.id;
    if (id.process != 0 && id.thread == 0 && is_gone(id)) Page::free_thread(slot);
  }
  for (PaceSlot& pace : page_.paces) {
    const int process = pace.process;
    if (process == 0 || !is_gone({process})) continue;
    pace.until = 0;
    pace.process = 0;
  }
}

}  // namespace mini_broker::virtual_time
