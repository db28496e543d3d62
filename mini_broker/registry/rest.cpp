#include "mini_broker/registry/rest.hpp"

#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/rest_calls.hpp"
#include "mini_broker/runtime/http/query.hpp"

namespace mini_broker::registry {
namespace {

http::Response response_of(std::string body, unsigned status = 200) {
  return {status, std::move(body), "application/vnd.schemaregistry.v1+json"};
}

// What each "*" stands for, or nothing if the path is not the route's.
std::optional<std::vector<std::string>> wildcards(const RestRoute& route,
                                                  const std::vector<std::string>& segments) {
  const std::vector<std::string> pattern = http::path_segments(route.path);
  if (pattern.size() != segments.size()) return {};
  std::vector<std::string> matched;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] == "*" && !segments[index].empty()) {
      matched.push_back(segments[index]);
    } else if (pattern[index] != segments[index]) {
      return {};
    }
  }
  matched.resize(2);
  return matched;
}

http::Response route_call(Store& store, const http::Request& request) {
  const std::vector<std::string> segments = http::path_segments(request.path);
  std::vector<std::string_view> methods;
  for (const RestRoute& route : rest_routes()) {
    const auto matched = wildcards(route, segments);
    if (!matched) continue;
    methods.push_back(route.method);
    if (route.method != request.method) continue;
    const json::Json body = json::parse(request.body.empty() ? "{}" : request.body);
    const json::Json result =
        route.handle({store, matched->front(), matched->back(), request.query, json::Input(body)});
    return response_of(route.is_raw ? result.get<std::string>() : json::compact(result));
  }
  if (methods.empty()) return error_response(404, "Unknown path " + json::quote(request.path));
  const std::string allow = fmt::to_string(fmt::join(methods, ", "));
  http::Response response = error_response(405, "This path takes " + allow);
  response.headers = {{"Allow", allow}};
  return response;
}

}  // namespace

http::Response error_response(unsigned code, std::string_view message) {
  const json::Json body{{"error_code", code}, {"message", json::encode_prose(message)}};
  return response_of(json::compact(body), code < 1000 ? code : code / 100);
}

http::Response answer(Store& store, const http::Request& request) {
  try {
    return route_call(store, request);
  } catch (const RegistryError& error) {
    return error_response(error.code(), error.what());
  } catch (const UsageError& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

}  // namespace mini_broker::registry
