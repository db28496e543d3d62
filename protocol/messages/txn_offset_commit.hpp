#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct TxnOffsetCommitResponse;

// Stores offsets that take effect when a transaction commits. v3 adds the member's identity.
struct TxnOffsetCommitRequest {
  using Response = TxnOffsetCommitResponse;
  static constexpr ApiKey key = ApiKey::txn_offset_commit;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 3;

  struct Partition {
    int32_t partition_index = 0;
    int64_t committed_offset = 0;
    int32_t committed_leader_epoch = -1;
    std::optional<std::string> committed_metadata = "";

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index, names(Subject::partition));
      visit("committed_offset", self.committed_offset);
      visit("committed_leader_epoch", self.committed_leader_epoch, since(2));
      visit("committed_metadata", self.committed_metadata);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("partitions", self.partitions);
    }
  };

  std::string transactional_id;
  std::string group_id;
  int64_t producer_id = 0;
  int16_t producer_epoch = 0;
  int32_t generation_id = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("transactional_id", self.transactional_id, names(Subject::transaction));
    visit("group_id", self.group_id, names(Subject::group));
    visit("producer_id", self.producer_id);
    visit("producer_epoch", self.producer_epoch);
    visit("generation_id", self.generation_id, since(3));
    visit("member_id", self.member_id, since(3).names(Subject::member));
    visit("group_instance_id", self.group_instance_id, since(3));
    visit("topics", self.topics);
  }
};

struct TxnOffsetCommitResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("error_code", self.error_code);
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

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("topics", self.topics);
  }
};

TxnOffsetCommitResponse error_response(const TxnOffsetCommitRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
