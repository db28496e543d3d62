// For systems that cannot have one. A cluster on the virtual clock follows real time.
#include "mini_broker/runs/virtual_clock.hpp"

namespace mini_broker::virtual_time {

void start(Cluster& /*cluster*/) {}
void add_variables(Cluster& /*cluster*/, ProcessOptions& /*process*/) {}
void add_process(Cluster& /*cluster*/, int /*process*/) {}
void remove_process(Cluster& /*cluster*/, int /*process*/) {}

std::function<void()> add_thread(Cluster& /*cluster*/) {
  return [] {};
}

Progress progress_of(const Cluster& /*cluster*/) { return {}; }

std::string why_real_time(const Cluster& cluster) {
  return has_reached_nobody(cluster)
             ? "Ran in real time: the virtual clock needs Linux with glibc, on x86-64 or ARM64."
             : "";
}

bool has_reached_nobody(const Cluster& cluster) {
  return cluster.options().clock == ClockMode::virtual_time;
}

}  // namespace mini_broker::virtual_time
