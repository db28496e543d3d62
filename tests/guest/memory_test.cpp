// Running out of memory fails the work at hand, and never ends the host.
#include <atomic>
#include <cstdlib>
#include <new>
#include <tuple>

#include "tests/guest/host.hpp"

namespace mini_broker {
namespace {

using support::RawSocket;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): operator new has no other state.
std::atomic<bool> is_starving = false;
std::atomic<int> refusals = 0;
thread_local bool is_fed = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// While it lives, `new` throws on every other thread, and on this one unless it is spared.
class Starvation {
 public:
  explicit Starvation(bool spares_this_thread) {
    is_fed = spares_this_thread;
    refusals = 0;
    is_starving = true;
  }
  Starvation(const Starvation&) = delete;
  Starvation& operator=(const Starvation&) = delete;
  ~Starvation() { is_starving = false; }
};

class OutOfMemory : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "the sanitizers have an operator new of their own";
#endif
  }

  // Until a thread of the library has been refused memory for what it was sent.
  static void starve_during(const std::function<void()>& send) {
    const Starvation starvation(/*spares_this_thread=*/true);
    send();
    refusals.wait(0);
  }
};

TEST_F(OutOfMemory, OnTheClustersThreadIsAFailureAndOtherClientsAreServed) {
  Cluster kafka;
  RawSocket victim(kafka.bootstrap());
  expect_served(victim);
  std::ignore = kafka.bootstrap("c");  // It queues behind the rest of that request's handler.
  starve_during([&] { victim.send(protocol::MetadataRequest{}, 4); });
  EXPECT_THAT([&] { kafka.eventually("nothing", [] { return false; }); },
              testing::ThrowsMessage<CheckFailed>(testing::HasSubstr("bad_alloc")));
  RawSocket next(kafka.bootstrap());
  expect_served(next);
}

TEST_F(OutOfMemory, OnTheRegistrysThreadCostsOneRequest) {
  const SchemaRegistry registry;
  std::optional<RawSocket> victim;
  starve_during([&] { victim.emplace(address_of(registry)); });
  RawSocket next(address_of(registry));
  EXPECT_EQ(status_after(next, list_subjects), "HTTP/1.1 200");
}

TEST_F(OutOfMemory, InDestructorsEndsNothing) {
  std::optional<Cluster> kafka(std::in_place);
  kafka->create_topic("t");
  kafka->when(request()).then(hold("gate"));
  RawSocket client(kafka->bootstrap());
  client.send(protocol::ApiVersionsRequest{}, 0);
  kafka->eventually(held("gate"));
  std::optional<SchemaRegistry> registry(std::in_place);
  std::optional guard = kafka->guard();
  std::optional shutdown = kafka->let_clients_stop(Gates::keep);
  std::optional processing = kafka->processing("g", {"t", 0}, Record{0});
  {
    const Starvation starvation(/*spares_this_thread=*/false);
    processing.reset();
    shutdown.reset();
    guard.reset();
    registry.reset();
    kafka.reset();
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(client.receive(1), "");
}

}  // namespace
}  // namespace mini_broker

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// NOLINTBEGIN(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)
[[gnu::noinline]] void* operator new(std::size_t size) {
  using namespace mini_broker;
  void* memory = is_starving && !is_fed ? nullptr : std::malloc(size == 0 ? 1 : size);
  if (memory != nullptr) return memory;
  ++refusals;
  refusals.notify_all();
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
// NOLINTEND(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)
#endif
