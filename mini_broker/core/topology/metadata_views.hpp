#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/topology/nodes.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker {

class Broker;
struct TopicState;

struct PartitionView {
  int leader = -1;
  int leader_epoch = 0;
  std::vector<int> replicas;
  std::vector<int> in_sync;
  std::vector<int> offline;
};

struct TopicView {
  std::string name;
  protocol::Uuid id;
  std::vector<PartitionView> partitions;
};

// The nodes and topics as each client is told of them: as they are, or as they were.
class MetadataViews {
 public:
  explicit MetadataViews(Broker& broker) : broker_(broker) {}

  [[nodiscard]] std::vector<int> nodes(const std::string& client) const;
  [[nodiscard]] int port(const Origin& origin, int node) const;
  [[nodiscard]] std::vector<std::string> topic_names(const std::string& client) const;
  [[nodiscard]] std::optional<std::string> topic_name(const std::string& client,
                                                      const protocol::Uuid& id) const;
  [[nodiscard]] std::optional<TopicView> topic(const std::string& client,
                                               const std::string& name) const;

  // An empty name stands for every client.
  void freeze(const std::string& client);
  void thaw(const std::string& client);
  [[nodiscard]] Blockers blockers() const;

 private:
  struct Frozen {
    std::vector<int> nodes;
    PortTable ports;
    std::map<std::string, TopicView> topics;
    std::map<protocol::Uuid, std::string> names;
  };

  // Null if the client's metadata is fresh.
  [[nodiscard]] const Frozen* frozen_for(const std::string& client) const;
  [[nodiscard]] TopicView view_of(const TopicState& topic) const;

  Broker& broker_;
  std::map<std::string, Frozen> frozen_;
};

}  // namespace mini_broker
