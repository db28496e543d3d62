// What the library takes from the host, it keeps to itself and gives back.
#include <sys/resource.h>
#include <sys/wait.h>

#include <ctime>
#include <filesystem>
#include <list>
#include <thread>

#include "mini_broker/base/temporary_folder.hpp"
#include "tests/guest/host.hpp"

namespace mini_broker {
namespace {

using support::RawSocket;
using testing::AllOf;
using testing::HasSubstr;

TEST(Resources, EveryDescriptorIsClosedOnExecAndAllAreGivenBack) {
  const TemporaryFolder folder;
  const std::set<int> before = open_descriptors();
  {
    const Everything running(folder.path());
    const std::set<int> during = open_descriptors();
    EXPECT_GT(during.size(), before.size() + 15);
    for (const int descriptor : during) {
      EXPECT_TRUE(before.contains(descriptor) || ::fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
          << descriptor;
    }
  }
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

TEST(Resources, TenThousandClustersLeaveNoThreadOrDescriptor) {
  const auto threads = [] {
    std::error_code not_linux;
    return std::distance(std::filesystem::directory_iterator("/proc/self/task", not_linux), {});
  };
  Cluster witness;
  const auto threads_before = threads();
  const std::set<int> before = open_descriptors();
  for (int i = 0; i < 10'000; ++i) {
    const Cluster kafka;
    if (i % 100 != 0) continue;
    RawSocket client(kafka.bootstrap());
    expect_served(client);
  }
  EXPECT_EQ(open_descriptors(), before);
  // The kernel lists a thread for a moment after it has been joined.
  witness.eventually("the threads to go", [&] { return threads() <= threads_before; });
}

TEST(Resources, ClusterStopsWithClientsConnectedAndGatesHeld) {
  const std::set<int> before = open_descriptors();
  for (int i = 0; i < 20; ++i) {
    auto kafka = std::make_unique<Cluster>();
    kafka->create_topic("t");
    kafka->when(request("Metadata")).then(hold("request"));
    kafka->when(reply("ListGroups")).then(hold("reply"));
    RawSocket idle(kafka->bootstrap());
    RawSocket halfway(kafka->bootstrap());
    RawSocket asking(kafka->bootstrap());
    RawSocket answered(kafka->bootstrap());
    RawSocket parked(kafka->bootstrap());
    halfway.send(std::string("\0\0\1\0part", 8));
    parked.send(
        protocol::FetchRequest{
            .max_wait_ms = 600'000, .min_bytes = 1, .topics = {{.topic = "t", .partitions = {{}}}}},
        11);
    asking.send(protocol::MetadataRequest{}, 4);
    answered.send(protocol::ListGroupsRequest{}, 0);
    kafka->eventually(held("request"));
    kafka->eventually(held("reply"));
    kafka.reset();
    for (RawSocket* socket : {&idle, &halfway, &asking, &answered, &parked})
      EXPECT_EQ(socket->receive(1), "");
  }
  EXPECT_EQ(open_descriptors(), before);
}

// While it lives, the process can open only so many more descriptors.
class Shortage {
 public:
  explicit Shortage(int left) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lowered{static_cast<rlim_t>(*open_descriptors().rbegin()) + 40, before_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &lowered);
    while (taken_.emplace_back(::open("/dev/null", O_RDONLY)).get() >= 0) {
    }
    for (; left > 0; --left) taken_.pop_front();
  }
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage() { ::setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
  std::list<Descriptor> taken_;
};

const auto names_the_shortage = AllOf(HasSubstr("Too many open files"), HasSubstr("ulimit -n"));

class OutOfDescriptors : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "the sanitizers need descriptors of their own";
#endif
  }

  // Gives `start` one more descriptor each time, until it has enough.
  static void expect_clear_errors(const std::function<void()>& start) {
    for (int left = 0; left < 30; ++left) {
      const Shortage shortage(left);
      const std::set<int> before = open_descriptors();
      try {
        start();
        EXPECT_GT(left, 0);
        return;
      } catch (const std::exception& error) {
        EXPECT_THAT(error.what(), names_the_shortage) << left;
      }
      EXPECT_EQ(open_descriptors(), before) << left;
    }
    ADD_FAILURE() << "it never started";
  }
};

TEST_F(OutOfDescriptors, StartIsAClearErrorAndLeavesNothing) {
  const TemporaryFolder folder;
  const ClusterOptions options{.brokers = 3, .history_file = folder.path() / "h", .tls = Tls::on};
  expect_clear_errors([&] { Cluster{options}; });
  expect_clear_errors([] { SchemaRegistry{}; });
  expect_clear_errors([] { Process({"true"}).wait(); });
}

TEST_F(OutOfDescriptors, ClientsOwnPortsAreAClearErrorAndTheClusterGoesOn) {
  Cluster kafka({.brokers = 3});
  expect_clear_errors([&] { std::ignore = kafka.bootstrap("c"); });
  RawSocket client(kafka.bootstrap("c"));
  expect_served(client);
}

TEST_F(OutOfDescriptors, AcceptEndsWaitsWithTheCauseWithoutSpinningAndRecovers) {
  Cluster kafka;
  std::optional<Shortage> shortage(1);
  RawSocket client(kafka.bootstrap());
  EXPECT_THAT([&] { kafka.eventually("nothing", [] { return false; }); },
              testing::ThrowsMessage<CheckFailed>(names_the_shortage));

  // A thread that spins never waits, so it would use all the time that it is given.
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds{300});
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 10);

  shortage.reset();
  expect_served(client);
  EXPECT_EQ(kafka.failures().size(), 1);
}

TEST_F(OutOfDescriptors, HttpClientIsToldAndTheNextIsServed) {
  const SchemaRegistry registry;
  {
    const Shortage shortage(1);
    EXPECT_THAT(RawSocket(address_of(registry)).receive(400),
                HasSubstr("the process is out of file descriptors"));
  }
  RawSocket browser(address_of(registry));
  EXPECT_EQ(status_after(browser, list_subjects), "HTTP/1.1 200");
}

}  // namespace
}  // namespace mini_broker
