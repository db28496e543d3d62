#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/store.hpp"

namespace mini_broker::registry {

struct RestCall {
  Store& store;
  // What the first and second "*" of the route matched, or empty.
  std::string first;
  std::string second;
  // What follows the "?".
  std::string_view query;
  json::Input body;
};

struct RestRoute {
  std::string_view method;
  std::string_view path;
  json::Json (*handle)(const RestCall&);
  // The handler returns a string, which is sent as the body without JSON quoting.
  bool is_raw = false;
};

const std::vector<RestRoute>& rest_routes();

}  // namespace mini_broker::registry
