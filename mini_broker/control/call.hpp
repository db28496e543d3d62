#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/cluster.hpp>
#include <mini_broker/pact/topic.hpp>
#include <mini_broker/registry.hpp>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/runtime/http/query.hpp"
#include "mini_broker/runtime/http/site.hpp"

namespace mini_broker::control {

using http::Query;
using http::Reply;
using http::Request;
using http::Response;

// Scopes of one kind that callers have opened and not yet ended, by id.
struct OpenScopes {
  std::map<int, Scope> by_id;
  int last_id = 0;
};

// The state that is kept between calls. Only the server's thread uses it.
struct Service {
  Cluster& cluster;
  const SchemaRegistry& registry;
  OpenScopes guards;
  OpenScopes shutdowns;
  std::map<int, pact::TopicContract> contracts;
  int last_contract = 0;
  std::vector<std::future<void>> trace_exports;
  // Any thread may read this one.
  std::atomic<bool> trace_exported = false;
};

// {"field": value}
Response response_with(const char* field, const json::Json& value);
// {"field": [each message], "details": [each object]}, with no details if there are none.
Response response_with_details(const char* field, const json::Json& details);
Response error_response(unsigned status, std::string_view message);

// A handler must not block. It either calls `reply` once, now or later, or throws UsageError.
struct Call {
  Service& service;
  Cluster& cluster;
  Query query;
  // An empty body reads as an empty object.
  json::Input body;
  std::string_view body_text;
  Reply reply;
  std::weak_ptr<const void> caller;
};

}  // namespace mini_broker::control
