#include "mini_broker/runs/clock/shared_page.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <ctime>
#include <stdexcept>

#include <fmt/format.h>

namespace mini_broker::virtual_time {

Nanos real_monotonic_time() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * second + time.tv_nsec;
}

std::string path_for_others(int descriptor) {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

SharedPage::SharedPage(Nanos now, Nanos wall_start, std::uint64_t seed)
    : file_(memfd_create("mini-broker-clock", MFD_CLOEXEC)),
      socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const bool has_room =
      file_.get() >= 0 && socket_.get() >= 0 && ftruncate(file_.get(), sizeof(Page)) == 0;
  void* memory =
      has_room ? mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
               : MAP_FAILED;
  if (memory == MAP_FAILED)
    throw std::runtime_error("cannot start the virtual clock: " + explain(errno));
  page_ = static_cast<Page*>(memory);
  // Whole milliseconds, so that a program rounds its readings in the same way in every run.
  page_->monotonic_start = round_up(real_monotonic_time() - now, millisecond);
  page_->wall_start = round_up(wall_start, millisecond);
  page_->seed = seed;
  page_->host = getpid();
  page_->flow_offset = Page::standing;
  stand_at(round_up(now, millisecond));
}

SharedPage::~SharedPage() {
  flow();
  bool is_used_here = false;
  for (ThreadSlot& slot : page_->threads) {
    const ThreadId id = slot.id;
    if (id.process == 0 || slot.has_ended) continue;
    is_used_here = is_used_here || id.process == page_->host;
    if (slot.deadline != never) wake(slot);
  }
  // A thread that the run has left behind still reads it.
  if (!is_used_here) munmap(page_, sizeof(Page));
}

void SharedPage::flow(Nanos ago) {
  if (!flows()) page_->flow_offset = page_->now + ago - real_monotonic_time();
}

void SharedPage::stand_at(Nanos time) {
  const Nanos present = now();
  page_->flow_offset = Page::standing;
  page_->stood_at = raise_to(page_->now, std::max(time, present));
  page_->stood_at_real = real_monotonic_time();
}

void SharedPage::wake(ThreadSlot& slot) {
  const std::uint32_t which = slot.wait;
  const Waker waker = slot.waker;
  if (!slot.end(which, Phase::expired)) return;
  if (waker == Waker::futex) syscall(SYS_futex, &slot.wait, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  if (waker != Waker::socket) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::memcpy(address.sun_path, slot.address.load().data(), socket_name_length);
  sendto(socket_.get(), "", 1, MSG_NOSIGNAL, reinterpret_cast<sockaddr*>(&address),
         offsetof(sockaddr_un, sun_path) + socket_name_length);
}

bool SharedPage::listen(std::uint32_t seen, Nanos longest) {
  const timespec limit{longest / second, longest % second};
  page_->host_listens = true;
  syscall(SYS_futex, &page_->activity, FUTEX_WAIT, seen, &limit, nullptr, 0);
  return !page_->host_listens.exchange(false) || page_->activity != seen;
}

void SharedPage::interrupt() {
  ++page_->activity;
  if (page_->host_listens.exchange(false))
    syscall(SYS_futex, &page_->activity, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

}  // namespace mini_broker::virtual_time
