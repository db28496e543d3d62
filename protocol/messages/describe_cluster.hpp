#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeClusterResponse;

// The cluster's id and nodes. Endpoint type 1 asks for brokers, 2 for controllers.
struct DescribeClusterRequest {
  using Response = DescribeClusterResponse;
  static constexpr ApiKey key = ApiKey::describe_cluster;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 0;

  bool include_cluster_authorized_operations = false;
  int8_t endpoint_type = 1;
  bool include_fenced_brokers = false;

  static void fields(auto& self, auto& visit) {
    visit("include_cluster_authorized_operations", self.include_cluster_authorized_operations);
    visit("endpoint_type", self.endpoint_type, since(1));
    visit("include_fenced_brokers", self.include_fenced_brokers, since(2));
  }
};

struct DescribeClusterResponse {
  struct Broker {
    int32_t broker_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;

    static void fields(auto& self, auto& visit) {
      visit("broker_id", self.broker_id);
      visit("host", self.host);
      visit("port", self.port);
      visit("rack", self.rack);
      visit("is_fenced", self.is_fenced, since(2));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int8_t endpoint_type = 1;
  std::string cluster_id;
  int32_t controller_id = -1;
  std::vector<Broker> brokers;
  int32_t cluster_authorized_operations = unknown_operations;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code);
    visit("error_message", self.error_message);
    visit("endpoint_type", self.endpoint_type, since(1));
    visit("cluster_id", self.cluster_id);
    visit("controller_id", self.controller_id);
    visit("brokers", self.brokers);
    visit("cluster_authorized_operations", self.cluster_authorized_operations);
  }
};

DescribeClusterResponse error_response(const DescribeClusterRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
