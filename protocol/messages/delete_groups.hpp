#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct DeleteGroupsResponse;

// Deletes empty groups with their offsets.
struct DeleteGroupsRequest {
  using Response = DeleteGroupsResponse;
  static constexpr ApiKey key = ApiKey::delete_groups;
  static constexpr int16_t min_version = 0, max_version = 2, first_flexible_version = 2;

  std::vector<std::string> groups_names;

  static void fields(auto& self, auto& visit) {
    visit("groups_names", self.groups_names, names(Subject::group));
  }
};

struct DeleteGroupsResponse {
  struct Group {
    std::string group_id;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id);
      visit("error_code", self.error_code);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> results;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("results", self.results);
  }
};

DeleteGroupsResponse error_response(const DeleteGroupsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
