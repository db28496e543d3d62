#include "mini_broker/runs/explore/healing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_table.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::exploring {
namespace {

// Unlike `advance`, this leaves the timers of everyone else alone.
std::vector<std::string> end_sessions(Broker& broker,
                                      const std::function<bool(const Member&)>& is_gone) {
  std::vector<std::string> done;
  for (auto& [id, group] : broker.groups.all()) {
    std::vector<std::string> gone;
    for (const auto& [member_id, member] : group.members()) {
      if (!member.played && is_gone(member)) gone.push_back(member_id);
    }
    for (const std::string& member_id : gone) {
      Member& member = *group.find_member(member_id);
      done.push_back(fmt::format("ended the session of {} in group {}", group.name_of(member), id));
      group.protocol->remove(member, Reason::session_timeout);
    }
  }
  return done;
}

}  // namespace

void restore_crashed(Cluster& cluster, const std::string& client) {
  Runtime::of(cluster).run([&](Broker& broker) {
    end_sessions(broker, [&](const Member& member) { return member.client == client; });
    if (broker.clients.has_crashed(client)) perform_action(broker, restore(client));
  });
}

Scope suspend_expected_members(Cluster& cluster) {
  std::map<std::string, std::size_t> expected;
  Runtime::of(cluster).run([&](Broker& broker) {
    for (auto& [id, group] : broker.groups.all()) {
      if (group.expected_members == 0) continue;
      expected[id] = std::exchange(group.expected_members, 0);
      group.protocol->proceed();
    }
  });
  return Scope([&cluster, expected] {
    Runtime::of(cluster).run([&](Broker& broker) {
      for (const auto& [id, count] : expected) {
        // Members that went on without the others cannot be told to wait again.
        Group& group = broker.groups.prepare(id);
        if (group.members().empty()) group.expected_members = count;
      }
    });
  });
}

std::vector<std::string> end_superseded_sessions(Broker& broker) {
  return end_sessions(broker, [](const Member& member) { return member.superseded; });
}

std::optional<std::string> advance_to_blocking_timer(Cluster& cluster) {
  // The explorer does what the diagnosis of a timeout would tell the user to do.
  std::optional<Millis> first;
  for (const Blocker& blocker : cluster.diagnose()) {
    if (!blocker.remedy || blocker.remedy->name != "advance") continue;
    const Millis wait{std::get<std::int64_t>(blocker.remedy->fields.at("ms"))};
    first = std::min(first.value_or(wait), wait);
  }
  if (!first) return std::nullopt;
  cluster.perform(advance(*first));
  return fmt::format("advance({}ms)", first->count());
}

}  // namespace mini_broker::exploring
