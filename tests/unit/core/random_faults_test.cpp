// Scripted producers and consumers work while random faults strike. Then all is healed.
#include <algorithm>
#include <random>

#include <mini_broker/report.hpp>

#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

constexpr int node_count = 4;
constexpr int partition_count = 3;

// A member that is as patient as the protocol asks, and sends one request at a time.
struct ScriptedMember {
  std::string client;
  std::string id;
  int generation = -1;
  bool must_join = true;
  From at;
  std::optional<Reply<protocol::JoinGroupRequest>> joining;
  std::optional<Reply<protocol::SyncGroupRequest>> syncing;
};

class FaultyRun : public Script {
 public:
  explicit FaultyRun(unsigned seed) : Script({.brokers = node_count, .seed = seed}), random_(seed) {
    create_topic("orders", partition_count, 3, {{"retention.ms", "-1"}});
    for (const char* client : {"c1", "c2", "c3"}) members_.push_back({.client = client});
  }

  void work() {
    write();
    for (ScriptedMember& member : members_) step(member);
  }

  void strike() {
    const Action fault = random_fault();
    const Snapshot before = broker.snapshot();
    try {
      perform(fault);
    } catch (const UsageError&) {
      EXPECT_THAT(diff(before, broker.snapshot()), IsEmpty())
          << "after refusing " << to_string(fault);
    }
  }

  void heal() {
    std::vector<Action> cures{remove_member("g", "ghost")};
    for (int node = 1; node <= node_count; ++node) cures.push_back(start_node(node));
    for (const ScriptedMember& member : members_) cures.push_back(restore(member.client));
    for (int index = 0; index < partition_count; ++index) {
      for (int node = 1; node <= node_count; ++node)
        cures.push_back(catch_up({"orders", index}, node));
      cures.push_back(resume_reassignment({"orders", index}));
    }
    for (const Action& cure : cures) {
      try {
        perform(cure);
      } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): nothing there to cure.
      }
    }
    constexpr int rounds = 8;
    for (int i = 0; i < 3 * rounds; ++i) {
      work();
      if (i == rounds) perform(advance(61s));  // Members that were left behind time out.
    }
  }

  void expect_invariants() {
    ASSERT_THAT(broker.failures(), IsEmpty()) << broker.failures().front().message;
    broker.topics.each_partition([&](const Partition& partition) {
      EXPECT_LE(partition.log.start(), partition.high_watermark);
      EXPECT_GE(partition.high_watermark,
                std::exchange(watermarks_[partition.id], partition.high_watermark));
      EXPECT_GE(partition.leader_epoch,
                std::exchange(epochs_[partition.id], partition.leader_epoch));
      EXPECT_THAT(partition.in_sync_nodes(), testing::Not(IsEmpty()));
      for (const Replica& replica : partition.replicas) {
        EXPECT_LE(replica.end, partition.log.end());
        EXPECT_TRUE(!replica.in_sync || replica.end >= partition.high_watermark);
      }
      EXPECT_TRUE(partition.leader == no_leader ||
                  (broker.nodes.is_running(partition.leader) &&
                   partition.replica_on(partition.leader)->in_sync));
    });
    const std::vector<int> owned = owned_partitions();
    EXPECT_EQ(std::ranges::adjacent_find(owned), owned.end()) << "a partition has two owners";
  }

  void expect_recovery() {
    EXPECT_TRUE(holds(stable_assignment("orders")));
    EXPECT_TRUE(holds(has_members("g", 3)));
    EXPECT_THAT(owned_partitions(), ElementsAre(0, 1, 2));
    EXPECT_EQ(check(broker.journal.history(0)).verdicts.at(Check::lost_write), Verdict::passed);
    for (const Write& write : writes_) {
      if (!write.reply.arrived() || write.reply.error() != ErrorCode::none) continue;
      const std::int64_t offset = write.reply.get().responses[0].partition_responses[0].base_offset;
      const auto batches = broker.topics.require(write.partition).log.from(offset);
      ASSERT_FALSE(batches.empty());
      EXPECT_EQ(protocol::read_records(batches.front().bytes).at(0).value, write.value);
    }
  }

 private:
  struct Write {
    TopicPartition partition;
    std::string value;
    Reply<protocol::ProduceRequest> reply;
  };

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  Action random_fault() {
    const TopicPartition partition{"orders", below(partition_count)};
    const int node = 1 + below(node_count);
    const std::string client = members_[static_cast<std::size_t>(below(3))].client;
    std::vector<int> replicas{node};
    for (int more = below(3); more > 0; --more)
      replicas.push_back(replicas.back() % node_count + 1);
    const std::vector<Action> faults{
        move_leader(partition, node),
        reassign(partition, replicas, static_cast<Stage>(below(5))),
        step_reassignment(partition),
        cancel_reassignment(partition),
        lag_replica(partition, node),
        catch_up(partition, node),
        stop_node(node),
        start_node(node),
        start_node(node % node_count + 1),
        rolling_restart(),
        move_coordinator("g", node),
        rebalance("g"),
        evict_member("g", client),
        add_member("g", "ghost"),
        remove_member("g", "ghost"),
        silence(client),
        crash(client),
        restore(client),
        cut_off(client, node),
        disconnect(client),
        advance(Millis{below(40'000)}),
        assign("g", {{"c1", {{"orders", {2}}}}, {"c2", {}}, {"c3", {{"orders", {0, 1}}}}})};
    return faults[static_cast<std::size_t>(below(static_cast<int>(faults.size())))];
  }

  void write() {
    const Partition& partition =
        broker.topics.require(TopicPartition{"orders", below(partition_count)});
    if (partition.leader == no_leader) return;
    const std::string value = std::to_string(writes_.size());
    writes_.push_back(
        {partition.id, value,
         produce({"writer" + value, partition.leader}, partition.id, batch({value}))});
  }

  void step(ScriptedMember& member) {
    if (member.joining && member.joining->arrived()) return joined(member);
    if (member.syncing && member.syncing->arrived())
      member.must_join = std::exchange(member.syncing, {})->error() != ErrorCode::none;
    if ((member.joining || member.syncing) && is_connected(member.at)) return;
    member.joining.reset();
    member.syncing.reset();
    member.at = coordinator(member.client, "g");
    if (member.at.node < 0 || broker.clients.is_unheard(member.client)) return;
    if (member.must_join) {
      auto request = join_request("g", {"orders"});
      request.member_id = member.id;
      member.joining = send(member.at, request);
      return;
    }
    const auto beat =
        send(member.at, protocol::HeartbeatRequest{"g", member.generation, member.id});
    member.must_join = beat.arrived() && beat.error() != ErrorCode::none;
  }

  void joined(ScriptedMember& member) {
    const auto reply = *std::exchange(member.joining, {});
    const protocol::JoinGroupResponse answer = reply.get();
    member.id = answer.error_code == ErrorCode::unknown_member_id ? "" : answer.member_id;
    if (answer.error_code != ErrorCode::none) return;
    member.generation = answer.generation_id;
    Assignment assignment;
    for (int index = 0; index < partition_count && !answer.members.empty(); ++index) {
      assignment[answer.members[static_cast<std::size_t>(index) % answer.members.size()].member_id]
                ["orders"]
                    .push_back(index);
    }
    member.syncing = sync(member.at, "g", {member.id, reply}, assignment);
  }

  std::vector<int> owned_partitions() {
    std::vector<int> owned;
    for (auto& [name, partitions] : broker.groups.prepare("g").assignment()) {
      owned.insert(owned.end(), partitions["orders"].begin(), partitions["orders"].end());
    }
    std::ranges::sort(owned);
    return owned;
  }

  std::mt19937 random_;
  std::vector<ScriptedMember> members_;
  std::vector<Write> writes_;
  std::map<TopicPartition, std::int64_t> watermarks_;
  std::map<TopicPartition, int> epochs_;
};

TEST(RandomFaults, LeaveTheInvariantsIntactAndHeal) {
  constexpr unsigned seeds = 60;
  // --gtest_shuffle picks other seeds, and prints the number that picks them again.
  const unsigned first =
      GTEST_FLAG_GET(shuffle) ? seeds * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (unsigned seed = first; seed < first + seeds; ++seed) {
    FaultyRun run(seed);
    for (int i = 0; i < 60 && !HasFailure(); ++i) {
      run.work();
      run.strike();
      run.expect_invariants();
    }
    run.heal();
    run.expect_invariants();
    run.expect_recovery();
    ASSERT_FALSE(HasFailure()) << "seed " << seed << "\n"
                               << timeline(run.broker.journal.history(0), 100);
  }
}

}  // namespace
}  // namespace mini_broker
