// The host's signals stay the host's.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>
#include <tuple>

#include <mini_broker/trace.hpp>

#include "mini_broker/base/signals.hpp"
#include "mini_broker/base/temporary_folder.hpp"
#include "tests/guest/host.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::RawSocket;
using testing::HasSubstr;
using testing::ThrowsMessage;

// For each signal: its handler, its flags, and whether this thread blocks it and has it pending.
auto signal_state() {
  sigset_t blocked;
  sigset_t pending;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigpending(&pending);
  std::vector<std::tuple<int, void (*)(int), int, int, int>> state;
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    state.emplace_back(signal, action.sa_handler, action.sa_flags, sigismember(&blocked, signal),
                       sigismember(&pending, signal));
  }
  return state;
}

// Any SIGPIPE ends the program, whatever the test's runner has set.
class Signals : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(signal_state(), before);
    std::signal(SIGPIPE, runners);
  }

  [[nodiscard]] std::string file(const char* name) const { return folder.path() / name; }

  TemporaryFolder folder;
  void (*runners)(int) = std::signal(SIGPIPE, SIG_DFL);
  decltype(signal_state()) before = signal_state();
};

TEST_F(Signals, NothingIsChangedAndNothingIsPrinted) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    Everything running(folder.path());
    running.client.send("not a frame");
    EXPECT_EQ(running.client.receive(1), "");
    RawSocket plaintext(running.secure.bootstrap());
    plaintext.send("not TLS");
    EXPECT_EQ(plaintext.receive(1), "");
    running.child.terminate();
    running.child.wait();
    export_trace(running.kafka.history(), {}, {.file = file("trace")});
    EXPECT_EQ(signal_state(), before);
  }
  const std::string output = testing::internal::GetCapturedStdout();
  EXPECT_EQ(output + testing::internal::GetCapturedStderr(), "");
}

// Otherwise the signal would go to a thread of ours, and its default action would end the program.
TEST_F(Signals, HostThatBlocksASignalLaterGetsItFromSigwait) {
  const Everything running(folder.path());
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGTERM);
  const BlockedSignals blocked(wanted);
  ::kill(::getpid(), SIGTERM);
  int taken = 0;
  sigwait(&wanted, &taken);
  EXPECT_EQ(taken, SIGTERM);
}

TEST_F(Signals, RepliesToClientsThatHaveGoneRaiseNoSigpipe) {
  Cluster kafka;
  kafka.create_topic("t").append({{.value = std::string(900'000, 'x')}});
  SchemaRegistry registry;
  registry.add("s", {R"({"type": "int", "doc": ")" + std::string(500'000, 'x') + R"("})"});
  {
    RawSocket client(kafka.bootstrap());
    RawSocket browser(address_of(registry));
    const protocol::FetchRequest fetch{
        .topics = {{.topic = "t", .partitions = {{.partition_max_bytes = 1}}}}};
    for (int i = 0; i < 30; ++i) {
      client.send(fetch, 11);
      browser.send("GET /schemas/ids/1 HTTP/1.1\r\nHost: localhost\r\n\r\n");
    }
    // A reset after the end of the stream is what makes a write fail with EPIPE.
    for (RawSocket* socket : {&client, &browser}) {
      socket->finish_sending();
      EXPECT_EQ(socket->receive(1).size(), 1);
    }
  }
  RawSocket client(kafka.bootstrap());
  expect_served(client);
  RawSocket browser(address_of(registry));
  EXPECT_EQ(status_after(browser, list_subjects), "HTTP/1.1 200");
}

TEST_F(Signals, ReplyOverTlsToAClientThatHasGoneRaisesNoSigpipe) {
  Cluster kafka({.tls = Tls::on});
  kafka.create_topic("t");
  kafka.when(reply("Produce")).then(hold("reply"));
  {
    support::Producer producer(kafka.client_config("p"));
    producer.produce("t", numbered(1));
    kafka.eventually(held("reply"));
  }
  kafka.perform(release("reply"));
  kafka.perform(stop_node(1));
  EXPECT_THAT(kafka.failures(), testing::IsEmpty());
}

TEST_F(Signals, HistoryPipeWithoutAReaderIsAFailureOfTheCluster) {
  ASSERT_EQ(::mkfifo(file("pipe").c_str(), 0600), 0);
  Descriptor reader(::open(file("pipe").c_str(), O_RDONLY | O_NONBLOCK));
  Cluster kafka({.history_file = file("pipe")});
  reader.reset(-1);
  kafka.create_topic("t").append(numbered(3));
  ASSERT_EQ(kafka.failures().size(), 1);
  EXPECT_THAT(kafka.failures().front().message, HasSubstr("cannot write the history"));
}

// More than a pipe or a socket takes at once.
History long_history() {
  Cluster kafka;
  note_span(kafka, {.name = "work", .attributes = {{"text", std::string(1 << 20, 'x')}}});
  return kafka.history();
}

TEST_F(Signals, TracePipeWhoseReaderLeavesIsAnError) {
  const History history = long_history();
  ASSERT_EQ(::mkfifo(file("pipe").c_str(), 0600), 0);
  const std::jthread reader([&] { ::close(::open(file("pipe").c_str(), O_RDONLY)); });
  EXPECT_THAT([&] { export_trace(history, {}, {.file = file("pipe")}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("Broken pipe")));
}

TEST_F(Signals, CollectorThatHangsUpIsAnError) {
  const History history = long_history();
  const Descriptor port(open_stream_socket(AF_INET));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  ASSERT_EQ(::bind(port.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(::getsockname(port.get(), reinterpret_cast<sockaddr*>(&address), &size), 0);
  ASSERT_EQ(::listen(port.get(), 1), 0);
  const std::jthread collector([&] { ::close(accept_socket(port.get())); });
  const std::string endpoint = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  EXPECT_THAT([&] { export_trace(history, {}, {.endpoint = endpoint}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("cannot send the trace")));
}

}  // namespace
}  // namespace mini_broker
