#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct MetadataResponse;

// Nodes, topics and leaders. Null topics asks for all of them, as does an empty list in v0.
struct MetadataRequest {
  using Response = MetadataResponse;
  static constexpr ApiKey key = ApiKey::metadata;
  static constexpr int16_t min_version = 0, max_version = 13, first_flexible_version = 9;

  struct Topic {
    Uuid topic_id;
    std::optional<std::string> name = "";

    static void fields(auto& self, auto& visit) {
      visit("topic_id", self.topic_id, since(10).names(Subject::topic));
      visit("name", self.name, nullable_since(10).names(Subject::topic));
    }
  };

  std::optional<std::vector<Topic>> topics{std::in_place};
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  static void fields(auto& self, auto& visit) {
    visit("topics", self.topics, nullable_since(1));
    visit("allow_auto_topic_creation", self.allow_auto_topic_creation, since(4));
    visit("include_cluster_authorized_operations", self.include_cluster_authorized_operations,
          between(8, 10));
    visit("include_topic_authorized_operations", self.include_topic_authorized_operations,
          since(8));
  }
};

struct MetadataResponse {
  struct Broker {
    int32_t node_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& self, auto& visit) {
      visit("node_id", self.node_id);
      visit("host", self.host);
      visit("port", self.port);
      visit("rack", self.rack, since(1));
    }
  };

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition_index = 0;
    int32_t leader_id = 0;
    int32_t leader_epoch = -1;
    std::vector<int32_t> replica_nodes;
    std::vector<int32_t> isr_nodes;
    std::vector<int32_t> offline_replicas;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("partition_index", self.partition_index);
      visit("leader_id", self.leader_id);
      visit("leader_epoch", self.leader_epoch, since(7));
      visit("replica_nodes", self.replica_nodes);
      visit("isr_nodes", self.isr_nodes);
      visit("offline_replicas", self.offline_replicas, since(5));
    }
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> name = "";
    Uuid topic_id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    int32_t topic_authorized_operations = unknown_operations;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("name", self.name, nullable_since(12));
      visit("topic_id", self.topic_id, since(10));
      visit("is_internal", self.is_internal, since(1));
      visit("partitions", self.partitions);
      visit("topic_authorized_operations", self.topic_authorized_operations, since(8));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  int32_t controller_id = -1;
  std::vector<Topic> topics;
  int32_t cluster_authorized_operations = unknown_operations;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(3));
    visit("brokers", self.brokers);
    visit("cluster_id", self.cluster_id, since(2));
    visit("controller_id", self.controller_id, since(1));
    visit("topics", self.topics);
    visit("cluster_authorized_operations", self.cluster_authorized_operations, between(8, 10));
    visit("error_code", self.error_code, since(13));
  }
};

MetadataResponse error_response(const MetadataRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
