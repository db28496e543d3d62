#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

struct DescribeQuorumResponse;

// The controllers' replicas of the metadata log, which is partition 0 of __cluster_metadata.
struct DescribeQuorumRequest {
  using Response = DescribeQuorumResponse;
  static constexpr ApiKey key = ApiKey::describe_quorum;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 0;

  struct Partition {
    int32_t partition_index = 0;

    static void fields(auto& self, auto& visit) { visit("partition_index", self.partition_index); }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name);
      visit("partitions", self.partitions);
    }
  };

  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) { visit("topics", self.topics); }
};

struct DescribeQuorumResponse {
  struct Replica {
    int32_t replica_id = 0;
    Uuid replica_directory_id;
    int64_t log_end_offset = 0;
    int64_t last_fetch_timestamp = -1;
    int64_t last_caught_up_timestamp = -1;

    static void fields(auto& self, auto& visit) {
      visit("replica_id", self.replica_id);
      visit("replica_directory_id", self.replica_directory_id, since(2));
      visit("log_end_offset", self.log_end_offset);
      visit("last_fetch_timestamp", self.last_fetch_timestamp, since(1));
      visit("last_caught_up_timestamp", self.last_caught_up_timestamp, since(1));
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int32_t leader_id = 0;
    int32_t leader_epoch = 0;
    int64_t high_watermark = 0;
    std::vector<Replica> current_voters;
    std::vector<Replica> observers;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
      visit("error_message", self.error_message, since(2));
      visit("leader_id", self.leader_id);
      visit("leader_epoch", self.leader_epoch);
      visit("high_watermark", self.high_watermark);
      visit("current_voters", self.current_voters);
      visit("observers", self.observers);
    }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic_name", self.topic_name);
      visit("partitions", self.partitions);
    }
  };

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("host", self.host);
      visit("port", self.port);
    }
  };

  struct Node {
    int32_t node_id = 0;
    std::vector<Listener> listeners;

    static void fields(auto& self, auto& visit) {
      visit("node_id", self.node_id);
      visit("listeners", self.listeners);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  std::vector<Node> nodes;

  static void fields(auto& self, auto& visit) {
    visit("error_code", self.error_code);
    visit("error_message", self.error_message, since(2));
    visit("topics", self.topics);
    visit("nodes", self.nodes, since(2));
  }
};

DescribeQuorumResponse error_response(const DescribeQuorumRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
