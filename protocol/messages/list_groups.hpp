#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ListGroupsResponse;

// The groups that one node coordinates. An empty filter matches all.
struct ListGroupsRequest {
  using Response = ListGroupsResponse;
  static constexpr ApiKey key = ApiKey::list_groups;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 3;

  std::vector<std::string> states_filter;
  std::vector<std::string> types_filter;

  static void fields(auto& self, auto& visit) {
    visit("states_filter", self.states_filter, since(4));
    visit("types_filter", self.types_filter, since(5));
  }
};

struct ListGroupsResponse {
  struct Group {
    std::string group_id;
    std::string protocol_type;
    std::string group_state;
    std::string group_type;

    static void fields(auto& self, auto& visit) {
      visit("group_id", self.group_id);
      visit("protocol_type", self.protocol_type);
      visit("group_state", self.group_state, since(4));
      visit("group_type", self.group_type, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("error_code", self.error_code);
    visit("groups", self.groups);
  }
};

ListGroupsResponse error_response(const ListGroupsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
