#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DescribeLogDirsResponse;

// The size of each replica on one node. Null topics asks for all of them.
struct DescribeLogDirsRequest {
  using Response = DescribeLogDirsResponse;
  static constexpr ApiKey key = ApiKey::describe_log_dirs;
  static constexpr int16_t min_version = 1, max_version = 5, first_flexible_version = 2;

  struct Topic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("topic", self.topic, names(Subject::topic));
      visit("partitions", self.partitions, names(Subject::partition));
    }
  };

  std::optional<std::vector<Topic>> topics{std::in_place};

  static void fields(auto& self, auto& visit) { visit("topics", self.topics); }
};

struct DescribeLogDirsResponse {
  struct Partition {
    int32_t partition_index = 0;
    int64_t partition_size = 0;
    int64_t offset_lag = 0;
    bool is_future_key = false;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("partition_size", self.partition_size);
      visit("offset_lag", self.offset_lag);
      visit("is_future_key", self.is_future_key);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("partitions", self.partitions);
    }
  };

  struct LogDir {
    ErrorCode error_code = ErrorCode::none;
    std::string log_dir;
    std::vector<Topic> topics;
    int64_t total_bytes = -1;
    int64_t usable_bytes = -1;
    bool is_cordoned = false;

    static void fields(auto& self, auto& visit) {
      visit("error_code", self.error_code);
      visit("log_dir", self.log_dir);
      visit("topics", self.topics);
      visit("total_bytes", self.total_bytes, since(4));
      visit("usable_bytes", self.usable_bytes, since(4));
      visit("is_cordoned", self.is_cordoned, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<LogDir> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code, since(3));
    visit("results", self.results);
  }
};

DescribeLogDirsResponse error_response(const DescribeLogDirsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
