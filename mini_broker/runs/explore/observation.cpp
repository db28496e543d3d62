#include <algorithm>
#include <cctype>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runs/explore/sites.hpp"

namespace mini_broker::exploring {
namespace {

std::set<int> dispensable_nodes_of(Broker& broker) {
  const std::vector<int> running = broker.nodes.running();
  if (running.size() < 2) return {};
  std::set<int> nodes(running.begin(), running.end());
  broker.topics.each_partition([&](const Partition& partition) {
    const std::vector<int> in_sync = partition.in_sync_nodes();
    if (std::ssize(in_sync) > partition.policy->min_in_sync) return;
    for (const int node : in_sync) nodes.erase(node);
  });
  return nodes;
}

void read_writes(Observation& run) {
  for (const auto& [name, partitions] : run.snapshot.topics) {
    if (partitions.size() > 1 && partitions.back().log_end > 0) run.growable_topics.insert(name);
  }
  run.only_instances_write = true;
  for (const Event& event : run.history.events) {
    const bool is_written = event.kind == EventKind::appended && !event.client.empty();
    if (is_written && run.service_of(event.client) == nullptr) run.only_instances_write = false;
    if (event.kind == EventKind::transaction_began) run.has_transactions = true;
    // The test means some records to be passed over, or has a reader that will not notice.
    const bool skips =
        (event.kind == EventKind::committed && event.client.empty() && event.offset > 0) ||
        (event.kind == EventKind::offset_reset && event.offset > event.first);
    const bool has_no_member = event.kind == EventKind::delivered && event.member.empty();
    if (is_written || skips || has_no_member || event.kind == EventKind::partitions_added)
      run.growable_topics.erase(event.topic);
  }
}

}  // namespace

const ServiceTraits* Observation::service_of(const std::string& client) const {
  const ServiceTraits* found = nullptr;
  for (const ServiceTraits& service : services) {
    const std::string instance = service.instance_of(client, own_addresses.contains(client));
    if (!instance.empty() && (found == nullptr || instance == client)) found = &service;
  }
  return found;
}

std::size_t Observation::instance_count() const {
  std::size_t count = 0;
  for (const ServiceTraits& service : services) count += service.instances.size();
  return count;
}

void observe(Broker& broker, Observation& run) {
  run.connected = broker.connections.ever_opened();
  for (const auto& [id, group] : broker.groups.all()) {
    if (group.has_had_custom_assignor) run.groups_with_custom_assignor.insert(id);
  }
  run.services = broker.instances.services();
  for (const auto& [entrance, ports] : broker.nodes.ports())
    run.own_addresses.insert(entrance.owner);
  run.dispensable_nodes = dispensable_nodes_of(broker);
  run.can_grow = broker.nodes.can_grow();
  run.is_waited_for = broker.waits.has_had_any() ||
                      std::ranges::count(run.services, false, &ServiceTraits::only_crashes) > 0;
  run.shutdown_after = broker.clients.last_shutdown();
  read_writes(run);
  for (const Event& event : run.history.events) {
    if (event.kind == EventKind::member_joined) run.joins.emplace(event.group, event.client);
  }
}

bool is_the_same_in_every_run(const std::string& name) {
  constexpr int suspect_length = 4;
  int length = 0;
  bool has_digit = false;
  for (const unsigned char letter : name) {
    length = std::isxdigit(letter) != 0 ? length + 1 : 0;
    has_digit = length > 0 && (has_digit || std::isdigit(letter) != 0);
    if (has_digit && length >= suspect_length) return false;
  }
  return true;
}

bool has_version(const std::string& name) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  for (std::size_t i = 1; i + 1 < name.size(); ++i) {
    if (name[i] == '.' && is_digit(name[i - 1]) && is_digit(name[i + 1])) return true;
  }
  return false;
}

}  // namespace mini_broker::exploring
