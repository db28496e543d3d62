#include "mini_broker/core/topology/metadata_views.hpp"

#include <mini_broker/actions.hpp>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

TopicView MetadataViews::view_of(const TopicState& topic) const {
  TopicView view{topic.name, topic.id};
  view.partitions.reserve(topic.partitions.size());
  for (const auto& partition : topic.partitions) {
    PartitionView& shown = view.partitions.emplace_back(
        PartitionView{partition->leader, partition->leader_epoch, partition->replica_nodes(),
                      partition->in_sync_nodes()});
    for (const int node : shown.replicas) {
      if (!broker_.nodes.is_running(node)) shown.offline.push_back(node);
    }
  }
  view.partitions.resize(topic.shown_partitions());
  return view;
}

const MetadataViews::Frozen* MetadataViews::frozen_for(const std::string& client) const {
  auto frozen = frozen_.find(client);
  if (frozen == frozen_.end()) frozen = frozen_.find("");
  return frozen == frozen_.end() ? nullptr : &frozen->second;
}

std::vector<int> MetadataViews::nodes(const std::string& client) const {
  const Frozen* frozen = frozen_for(client);
  return frozen == nullptr ? broker_.nodes.running() : frozen->nodes;
}

int MetadataViews::port(const Origin& origin, int node) const {
  const Frozen* frozen = frozen_for(origin.client);
  const int former =
      frozen == nullptr ? 0 : port_in(frozen->ports, {origin.address_owner, origin.listener}, node);
  return former != 0 ? former : broker_.nodes.port(origin, node);
}

std::vector<std::string> MetadataViews::topic_names(const std::string& client) const {
  std::vector<std::string> names;
  if (const Frozen* frozen = frozen_for(client)) {
    for (const auto& [name, view] : frozen->topics) names.push_back(name);
  } else {
    for (const auto& [name, topic] : broker_.topics.all()) names.push_back(name);
  }
  return names;
}

std::optional<std::string> MetadataViews::topic_name(const std::string& client,
                                                     const protocol::Uuid& id) const {
  if (const Frozen* frozen = frozen_for(client)) {
    const auto found = frozen->names.find(id);
    return found == frozen->names.end() ? std::nullopt : std::optional(found->second);
  }
  const TopicState* topic = broker_.topics.find(id);
  return topic == nullptr ? std::nullopt : std::optional(topic->name);
}

std::optional<TopicView> MetadataViews::topic(const std::string& client,
                                              const std::string& name) const {
  if (const Frozen* frozen = frozen_for(client)) {
    const auto found = frozen->topics.find(name);
    if (found == frozen->topics.end()) return std::nullopt;
    return found->second;
  }
  const TopicState* topic = broker_.topics.find(name);
  if (topic == nullptr) return std::nullopt;
  return view_of(*topic);
}

void MetadataViews::freeze(const std::string& client) {
  const auto [entry, is_new] = frozen_.try_emplace(client);
  if (!is_new) return;
  Frozen& frozen = entry->second;
  frozen.nodes = broker_.nodes.running();
  frozen.ports = broker_.nodes.ports();
  for (const auto& [name, topic] : broker_.topics.all()) {
    frozen.topics[name] = view_of(topic);
    frozen.names[topic.id] = name;
  }
}

void MetadataViews::thaw(const std::string& client) {
  if (client.empty()) {
    frozen_.clear();
  } else if (frozen_.erase(client) == 0) {
    refuse("metadata is not stale for client \"{}\" alone", client);
  }
}

Blockers MetadataViews::blockers() const {
  Blockers found;
  found.reserve(frozen_.size());
  for (const auto& [client, frozen] : frozen_) {
    found.push_back({fmt::format("{} gets stale metadata until fresh_metadata",
                                 client.empty() ? "every client" : client),
                     fresh_metadata(client)});
  }
  return found;
}

}  // namespace mini_broker
