#pragma once

#include <string_view>

#include "mini_broker/registry/store.hpp"
#include "mini_broker/runtime/http/site.hpp"

namespace mini_broker::registry {

// Confluent's REST API. Every outcome, an error too, is a response.
http::Response answer(Store& store, const http::Request& request);

// `code` is an HTTP status, or one of the API's longer codes that begin with one.
http::Response error_response(unsigned code, std::string_view message);

}  // namespace mini_broker::registry
