// A program that does not ask for the virtual clock keeps the C library's own functions.
#include <dlfcn.h>

#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/guest/host.hpp"

namespace mini_broker {
namespace {

TEST(VirtualClock, IsNotLinkedUnlessAskedFor) {
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "mini_broker_linked_hooks"), nullptr);
  Dl_info program{};
  ASSERT_NE(dladdr(reinterpret_cast<void*>(&open_descriptors), &program), 0);
  // The sanitizers replace none of these.
  for (const char* name : {"cnd_signal", "thrd_sleep", "cnd_broadcast", "alarm"}) {
    Dl_info home{};
    void* function = dlsym(RTLD_DEFAULT, name);
    if (function == nullptr) continue;
    ASSERT_NE(dladdr(function, &home), 0);
    EXPECT_NE(home.dli_fbase, program.dli_fbase) << name;
  }
}

TEST(VirtualClock, IsNotPreloadedUnlessAskedFor) {
  const char* own = std::getenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe)
  const char* script = R"(test "$LD_PRELOAD$MINI_BROKER_CLOCK" = "$0")";
  TestCluster kafka;
  auto shell = kafka.spawn_process("shell", {"sh", "-c", script, own == nullptr ? "" : own});
  EXPECT_TRUE(shell.wait().success());
}

}  // namespace
}  // namespace mini_broker
