#pragma once

#include <cstdint>
#include <string>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/runs/clock/page.hpp"

namespace mini_broker::virtual_time {

// Even on a thread that is on a virtual clock.
Nanos real_monotonic_time();

// The path at which other processes open a descriptor of this one.
std::string path_for_others(int descriptor);

// The host's side of a Page.
class SharedPage {
 public:
  // Its time stands at `now`, and the real clocks' present is that time. Throws std::runtime_error.
  SharedPage(Nanos now, Nanos wall_start, std::uint64_t seed);
  SharedPage(const SharedPage&) = delete;
  SharedPage& operator=(const SharedPage&) = delete;
  // Whatever is still on the clock goes on at the real pace.
  ~SharedPage();

  Page& operator*() const { return *page_; }
  Page* operator->() const { return page_; }
  [[nodiscard]] std::string path() const { return path_for_others(file_.get()); }

  [[nodiscard]] Nanos now() const { return page_->peek(real_monotonic_time); }
  [[nodiscard]] bool flows() const { return page_->flow_offset != Page::standing; }
  // Time passes at its real pace, as if it had since that long ago.
  void flow(Nanos ago = 0);
  // Time stands, no earlier than `time`.
  void stand_at(Nanos time);

  // Ends the thread's wait, because its deadline has come.
  void wake(ThreadSlot& slot);
  // Sleeps until a thread begins to wait, unless `activity` is no longer `seen`. False if it
  // slept for `longest` and nothing happened.
  bool listen(std::uint32_t seen, Nanos longest);
  void interrupt();

 private:
  Descriptor file_;
  Descriptor socket_;
  Page* page_ = nullptr;
};

}  // namespace mini_broker::virtual_time
