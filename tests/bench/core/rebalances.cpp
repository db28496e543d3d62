// How long a group takes to give every partition an owner again, as its members' callbacks see it.
#include <fmt/format.h>

#include "tests/bench/core/two_members.hpp"

namespace bench {
namespace {

double silent_member_is_replaced(const Protocol& protocol) {
  Ours side(four_partitions);
  TwoMembers members(side, protocol);
  members.second_joins();
  side.cluster.perform(mini_broker::silence("second"));
  const auto session = mini_broker::advance(std::chrono::seconds{45});
  const double time = members.time([&] { side.cluster.perform(session); }, {{"first", 4}});
  side.cluster.perform(mini_broker::restore("second"));
  return time;
}

void compare_change(const std::string& change, const Protocol& protocol,
                    double (TwoMembers::*step)()) {
  const auto with = [&](const mini_broker::Settings& more) {
    Protocol changed = protocol;
    changed.settings = support::with(protocol.settings, more);
    return everyone(four_partitions,
                    [=](Side& side) { return (TwoMembers(side, changed).*step)(); });
  };
  std::vector<Contender> contenders = with({});
  if (protocol.library == "librdkafka") {
    // The mock waits for joins for the session timeout, less a second if it is longer than one. A
    // wait that is too short drops a member, who then joins again.
    contenders.erase(contenders.begin() + 1);
    for (const std::string session : {"1002", "1005", "600"}) {
      contenders.push_back(
          {"mock, session.timeout.ms=" + session, with({{"session.timeout.ms", session}})[1].run});
    }
  } else {
    Shape hasty = four_partitions;
    hasty.config = {{"group.consumer.heartbeat.interval.ms", "1"}};
    contenders.push_back({"mini-broker, with the peers' interval of 1 ms",
                          [&, hasty] { return (TwoMembers(Ours(hasty), protocol).*step)(); }});
  }
  compare(fmt::format("{}: a member {}, until all are assigned", protocol.name, change), 15,
          contenders);
}

}  // namespace

void rebalances() {
  using namespace std::chrono_literals;
  const Protocol protocols[] = {
      {"Eager", "librdkafka"},
      {"Eager, 2 to 8 ms after the last rebalance", "librdkafka", {}, 2ms, 6ms},
      {"Cooperative", "librdkafka", {{"partition.assignment.strategy", "cooperative-sticky"}}},
      {"KIP-848", "librdkafka-consumer-protocol"}};
  for (const Protocol& protocol : protocols) {
    compare_change("joins", protocol, &TwoMembers::second_joins);
    compare_change("leaves", protocol, &TwoMembers::second_leaves);
    // A peer has no clock to advance: it takes its session timeout, and then as long as for a
    // leave.
    compare(protocol.name + ": from advance, until a silent member's partitions are reassigned", 5,
            {{"mini-broker", [&] { return silent_member_is_replaced(protocol); }}});
  }
}

}  // namespace bench
