#include <mini_broker/actions.hpp>

#include "mini_broker/core/topology/metadata_views.hpp"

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
  return view;
}

std::optional<TopicView> MetadataViews::topic(const std::string& client,
                                              const std::string& name) const {
  auto frozen = frozen_.find(client);
  if (frozen == frozen_.end()) frozen = frozen_.find("");
  if (frozen != frozen_.end()) {
    const auto found = frozen->second.find(name);
    if (found == frozen->second.end()) return std::nullopt;
    return found->second;
  }
  const TopicState* topic = broker_.topics.find(name);
  if (topic == nullptr) return std::nullopt;
  return view_of(*topic);
}

void MetadataViews::freeze(const std::string& client) {
  const auto [entry, is_new] = frozen_.try_emplace(client);
  if (!is_new) return;
  for (const auto& [name, topic] : broker_.topics.all()) entry->second[name] = view_of(topic);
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
  for (const auto& [client, topics] : frozen_) {
    found.push_back({fmt::format("{} gets stale metadata until fresh_metadata",
                                 client.empty() ? "every client" : client),
                     fresh_metadata(client)});
  }
  return found;
}

}  // namespace mini_broker
