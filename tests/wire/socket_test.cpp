// What arrives on a socket, however it is cut up or malformed.
#include <sys/socket.h>
#include <unistd.h>

#include <list>
#include <random>
#include <vector>

#include <mini_broker/gtest.hpp>

#include "mini_broker/base/descriptor.hpp"
#include "protocol/messages.hpp"
#include "protocol/record_batch.hpp"
#include "tests/wire/raw_socket.hpp"

namespace mini_broker {
namespace {

using namespace std::string_literals;
using protocol::ApiVersionsRequest;
using protocol::ErrorCode;
using support::RawSocket;
using testing::HasSubstr;

class Sockets : public KafkaTest {
 protected:
  // Why the broker closed the connection on which these bytes were sent.
  std::string cause_of_closing(const std::string& bytes) {
    RawSocket bystander(kafka.bootstrap());
    RawSocket socket(kafka.bootstrap());
    socket.send(bytes);
    socket.finish_sending();
    EXPECT_EQ(socket.receive(1), "");
    EXPECT_EQ(bystander.call(ApiVersionsRequest{}, 0).error_code, ErrorCode::none);
    const Event event = kafka.history().events.back();
    EXPECT_EQ(event.kind, EventKind::bad_request);
    return event.detail;
  }

  static protocol::ProduceRequest produce_of(std::string value) {
    const std::vector<protocol::Record> records{{.value = std::move(value)}};
    return {
        .acks = 1,
        .topic_data = {{.name = "t", .partition_data = {{0, protocol::build_batch({}, records)}}}}};
  }
};

TEST_F(Sockets, BadFrameClosesOnlyItsConnectionAndNamesTheCause) {
  EXPECT_THAT(cause_of_closing("\x7f\xff\xff\xff"), HasSubstr("a frame of 2147483647 bytes"));
  EXPECT_THAT(cause_of_closing("\xff\xff\xff\xff"), HasSubstr("a frame of -1 bytes"));
  EXPECT_THAT(cause_of_closing("\0\0\0\0"s), HasSubstr("a frame of 0 bytes"));
  EXPECT_THAT(cause_of_closing("\0\0\0\x20part"s), HasSubstr("truncated"));
  EXPECT_THAT(cause_of_closing("\0\0\0\2\0\3"s), HasSubstr("malformed request"));
  EXPECT_THAT(cause_of_closing("\0\0\0\x0e\0\3\0\1\0\0\0\1\0\0\x7f\xff\xff\xff"s),
              HasSubstr("malformed Metadata"));
  EXPECT_THAT(cause_of_closing("\0\0\0\x0a\0\3\0\x63\0\0\0\1\0\0"s), HasSubstr("Metadata v99"));
  EXPECT_THAT(cause_of_closing("\0\0\0\x0a\0\x58\0\1\0\0\0\1\0\0"s),
              HasSubstr("StreamsGroupHeartbeat, which mini-broker does not implement"));
  EXPECT_THAT(cause_of_closing("\x16\x03\x01\x02\0"s), HasSubstr("TLS"));
  EXPECT_THAT(cause_of_closing("GET / HTTP/1.1\r\n\r\n"), HasSubstr("HTTP"));
}

TEST_F(Sockets, ApiVersionsThatIsTooNewGetsAnAnswerInVersionZero) {
  RawSocket socket(kafka.bootstrap());
  socket.send("\0\0\0\x0a\0\x12\0\x63\0\0\0\1\0\0"s);
  const auto reply = socket.receive<ApiVersionsRequest>(0);
  EXPECT_EQ(reply.error_code, ErrorCode::unsupported_version);
  EXPECT_EQ(reply.api_keys.at(0).max_version, ApiVersionsRequest::max_version);
  EXPECT_EQ(socket.call(ApiVersionsRequest{}, 0).error_code, ErrorCode::none);
}

TEST_F(Sockets, FramesSurviveAnyCutting) {
  kafka.create_topic("t", {.config = {{"max.message.bytes", "9000000"}}});
  std::mt19937 random(7);
  std::vector<std::string> values;
  std::string stream;
  for (const std::size_t size : {0, 1, 16'200, 16'300, 16'400, 5, 3'000'000, 70'000, 2}) {
    values.emplace_back(size, static_cast<char>('a' + values.size()));
    stream += protocol::write_request(produce_of(values.back()), 7, 1, "raw").view();
  }
  RawSocket socket(kafka.bootstrap());
  for (std::string_view rest = stream; !rest.empty();) {
    const std::size_t count =
        std::min<std::size_t>(rest.size(), 1 + random() % (1U << (random() % 17)));
    socket.send(rest.substr(0, count));
    rest.remove_prefix(count);
  }
  kafka.eventually(appended({"t", 0}, Record{std::ssize(values) - 1}));
  const auto stored = kafka.records({"t", 0});
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_TRUE(stored.at(i).value == values[i]) << i;
}

TEST_F(Sockets, LongPipelineBehindAHeldRequestIsServedInOrder) {
  kafka.create_topic("t");
  kafka.when(request("Produce")).then(hold("first"));
  RawSocket socket(kafka.bootstrap());
  for (int i = 0; i < 200; ++i) socket.send(produce_of("x"), 7);
  kafka.eventually(held("first"));
  kafka.perform(release("first"));
  for (int i = 0; i < 200; ++i) {
    ASSERT_EQ(socket.receive<protocol::ProduceRequest>(7)
                  .responses.at(0)
                  .partition_responses.at(0)
                  .base_offset,
              i);
  }
}

TEST_F(Sockets, ClientThatReadsLateBlocksNobodyAndMissesNothing) {
  kafka.create_topic("t").append({{.value = std::string(900'000, 'x')}});
  RawSocket slow(kafka.bootstrap());
  const protocol::FetchRequest fetch{
      .topics = {{.topic = "t", .partitions = {{.partition_max_bytes = 1}}}}};
  for (int i = 0; i < 50; ++i) slow.send(fetch, 11);
  EXPECT_EQ(RawSocket(kafka.bootstrap()).call(ApiVersionsRequest{}, 0).error_code, ErrorCode::none);
  for (int i = 0; i < 50; ++i) {
    ASSERT_GT(slow.receive<protocol::FetchRequest>(11)
                  .responses.at(0)
                  .partitions.at(0)
                  .records.at(0)
                  .size(),
              900'000);
  }
}

TEST_F(Sockets, StoppedNodeRefusesConnectionsAndComesBackOnItsPort) {
  RawSocket open(kafka.bootstrap());
  open.call(ApiVersionsRequest{}, 0);
  kafka.perform(stop_node(1));
  EXPECT_EQ(open.receive(1), "");
  EXPECT_THROW(RawSocket{kafka.bootstrap()}, std::system_error);
  kafka.perform(start_node(1));
  EXPECT_EQ(RawSocket(kafka.bootstrap()).call(ApiVersionsRequest{}, 0).error_code, ErrorCode::none);
}

// A child that is being started has such copies until it calls exec.
TEST_F(Sockets, StoppedNodeKeepsItsPortWhileACopyOfItsSocketIsOpen) {
  std::vector<int> listening;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    int listens = 0;
    socklen_t size = sizeof listens;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) == 0 && listens != 0)
      listening.push_back(descriptor);
  }
  if (listening.empty()) GTEST_SKIP() << "This system does not tell which sockets listen.";
  std::list<Descriptor> copies;
  for (const int descriptor : listening) copies.emplace_back(dup(descriptor));

  kafka.perform(stop_node(1));
  EXPECT_THROW(RawSocket{kafka.bootstrap()}, std::system_error);
  kafka.perform(start_node(1));
  EXPECT_EQ(RawSocket(kafka.bootstrap()).call(ApiVersionsRequest{}, 0).error_code, ErrorCode::none);
  EXPECT_THAT(kafka.failures(), testing::IsEmpty());
}

TEST_F(Sockets, OwnAddressNamesTheClientAndIsAllThatItIsTold) {
  kafka.create_topic("t");
  RawSocket socket(kafka.bootstrap("c1"));
  std::string advertised;
  for (const auto& node : socket.call(protocol::MetadataRequest{}, 4).brokers) {
    advertised += (advertised.empty() ? "" : ",") + node.host + ":" + std::to_string(node.port);
  }
  EXPECT_EQ(advertised, kafka.bootstrap("c1"));
  EXPECT_NE(advertised, kafka.bootstrap());
  socket.call(produce_of("x"), 7);
  EXPECT_EQ(kafka.history().events.back().client, "c1");
}

TEST(PlainCluster, RefusesAPortInUseAndBadOptions) {
  const Cluster first;
  const int port = std::stoi(first.bootstrap().substr(first.bootstrap().find(':') + 1));
  EXPECT_THAT([&] { Cluster({.port = port}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("in use")));
  EXPECT_THROW(Cluster({.brokers = 0}), UsageError);
  EXPECT_THROW(Cluster({.brokers = 2, .port = 65535}), UsageError);
  EXPECT_THROW(Cluster({.config = {{"num.partition", "2"}}}), UsageError);
}

}  // namespace
}  // namespace mini_broker
