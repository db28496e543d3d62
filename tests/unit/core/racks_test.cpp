#include "mini_broker/core/topology/racks.hpp"
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

// Node 1 leads "orders" in the east, and its two followers are in the west.
class Racks : public testing::Test, public Script {
 protected:
  explicit Racks(Settings config = {{"broker.rack", "east, west,west"},
                                    {"replica.selector.class",
                                     "org.apache.kafka.common.replica.RackAwareReplicaSelector"}})
      : Script({.brokers = 3, .config = std::move(config)}) {
    create_topic("orders", 1, 3);
    perform(append("orders", numbered(2)));
  }

  protocol::FetchResponse fetch_from(const std::string& rack, int node, std::int64_t offset = 0) {
    auto request = fetch_request(orders0, offset);
    request.rack_id = rack;
    return call({"reader", node}, request, 12);
  }

  int preferred_for(const std::string& rack, std::int64_t offset = 0) {
    return fetch_from(rack, 1, offset).responses.at(0).partitions.at(0).preferred_read_replica;
  }
};

TEST_F(Racks, EachNodeShowsItsOwn) {
  EXPECT_EQ(call({"admin"}, protocol::MetadataRequest{}).brokers.at(0).rack, "east");
  EXPECT_EQ(call({"admin"}, protocol::DescribeClusterRequest{}).brokers.at(1).rack, "west");
  protocol::DescribeConfigsRequest request;
  request.resources.push_back({4, "3", std::vector<std::string>{"broker.rack"}});
  EXPECT_EQ(call({"admin", 3}, request).results.at(0).configs.at(0).value, "west");
}

TEST_F(Racks, LeaderSendsAConsumerToAFollowerInItsRack) {
  EXPECT_EQ(preferred_for("west"), 3);
  EXPECT_EQ(preferred_for("west", 2), 3) << "at the log's end, without waiting";
  EXPECT_THAT(offsets_in(fetch_from("west", 1)), IsEmpty());
  EXPECT_THAT(offsets_in(fetch_from("west", 2)), ElementsAre(0, 1));
}

TEST_F(Racks, LeaderServesEveryOtherConsumer) {
  for (const char* rack : {"east", "north", ""}) {
    EXPECT_EQ(preferred_for(rack), -1) << rack;
    EXPECT_THAT(offsets_in(fetch_from(rack, 1)), ElementsAre(0, 1)) << rack;
  }
}

TEST_F(Racks, FollowerMustBeInSyncAndHaveTheOffset) {
  perform(lag_replica(orders0, 3));
  produce({"writer"}, orders0, batch({"a"}), 1);
  EXPECT_EQ(preferred_for("west"), 2) << "it has more";
  EXPECT_EQ(protocol::first_error(fetch_from("west", 1, 4)), ErrorCode::offset_out_of_range);
  perform(stop_node(2));
  EXPECT_EQ(preferred_for("west"), 3);
  perform(advance(30s));
  EXPECT_EQ(preferred_for("west"), -1);
}

class RacksWithoutSelector : public Racks {
 protected:
  RacksWithoutSelector() : Racks(Settings{{"broker.rack", "east,west,west"}}) {}
};

TEST_F(RacksWithoutSelector, LeaderServesAll) { EXPECT_EQ(preferred_for("west"), -1); }

TEST(RackSetting, NamesOneRackOrOneForEachNode) {
  const Script same({.brokers = 3, .config = {{"broker.rack", "a"}}});
  EXPECT_EQ(rack_of(same.broker.config, 3), "a");
  const auto start = [] {
    const Script script({.brokers = 3, .config = {{"broker.rack", "a,b"}}});
  };
  EXPECT_THAT(start, IsRefused("a rack for each of the 3 nodes"));
}

}  // namespace
}  // namespace mini_broker
