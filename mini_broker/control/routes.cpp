#include "mini_broker/control/routes.hpp"

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/control/handlers.hpp"

namespace mini_broker::control {
namespace {

struct Route {
  std::string_view method;
  // A last segment of {id} becomes the parameter "id".
  std::string_view path;
  void (*handle)(const Call&);
  std::vector<std::string_view> parameters;
};

const std::vector<Route>& route_table() {
  static const std::vector<Route> table{
      {"GET", "/v1/bootstrap", get_bootstrap, {"listener"}},
      {"POST", "/v1/bootstrap", post_bootstrap},
      {"GET", "/v1/client-config", get_client_config, {"client", "id"}},
      {"POST", "/v1/topics", post_topic},
      {"GET",
       "/v1/records",
       get_records,
       {"topic", "partition", "from", "limit", "read_committed", "decode"}},
      {"GET", "/v1/batches", get_batches, {"topic", "partition"}},
      {"GET", "/v1/committed-offset", get_committed_offset, {"group", "topic", "partition"}},
      {"POST", "/v1/rules", post_rule},
      {"DELETE", "/v1/rules/{id}", delete_rule},
      {"POST", "/v1/actions", post_action},
      {"POST", "/v1/wait", post_wait},
      {"POST", "/v1/check", post_check},
      {"GET", "/v1/blockers", get_blockers},
      {"POST", "/v1/guards", post_guard},
      {"DELETE", "/v1/guards/{id}", delete_guard},
      {"POST", "/v1/client-shutdowns", post_client_shutdown},
      {"DELETE", "/v1/client-shutdowns/{id}", delete_client_shutdown},
      {"POST", "/v1/contracts", post_contract},
      {"GET", "/v1/contracts/{id}", get_contract},
      {"DELETE", "/v1/contracts/{id}", delete_contract},
      {"POST", "/v1/processing", post_processing},
      {"POST", "/v1/processed", post_processed},
      {"POST", "/v1/abandoned", post_abandoned},
      {"GET", "/v1/history", get_history, {"after", "kind"}},
      {"GET", "/v1/timeline", get_timeline, {"lines"}},
      {"GET", "/", get_live_page},
      {"GET", "/v1/page", get_or_post_page},
      {"POST", "/v1/page", get_or_post_page},
      {"GET", "/v1/page-data", get_page_data, {"after"}},
      {"GET",
       "/v1/page-records",
       get_page_records,
       {"topic", "partition", "from", "before", "key", "containing"}},
      {"GET", "/v1/trace", get_trace, {"test"}},
      {"POST", "/v1/trace", post_trace},
      {"POST", "/v1/spans", post_span},
      {"GET", "/v1/report", get_report, {"group"}},
      {"GET", "/v1/unprocessed", get_unprocessed, {"group", "topics"}},
      {"GET", "/v1/deliveries", get_deliveries, {"group", "topic", "partition", "record"}},
      {"GET", "/v1/snapshot", get_snapshot},
      {"POST", "/v1/diff", post_diff},
      {"GET", "/v1/unfired-rules", get_unfired_rules},
      {"GET", "/v1/failures", get_failures},
      {"POST", "/v1/failures", post_failure},
      {"DELETE", "/v1/failures", delete_failures},
  };
  return table;
}

// Nothing if the path is not the route's. Otherwise its id, which is empty if it takes none.
std::optional<std::string_view> match(const Route& route, std::string_view path) {
  if (!route.path.ends_with("{id}")) {
    return path == route.path ? std::optional<std::string_view>("") : std::nullopt;
  }
  const std::string_view stem = route.path.substr(0, route.path.find('{'));
  if (!path.starts_with(stem) || path == stem) return {};
  return path.substr(stem.size());
}

Response no_route(std::string_view method, std::string_view path) {
  std::vector<std::string_view> methods;
  std::vector<std::string> calls;
  for (const Route& route : route_table()) {
    if (match(route, path)) methods.push_back(route.method);
    calls.push_back(fmt::format("{} {}", route.method, route.path));
  }
  if (methods.empty()) {
    return error_response(404, fmt::format("unknown path {}; valid calls: {}", json::quote(path),
                                           fmt::join(calls, ", ")));
  }
  const std::string allow = fmt::to_string(fmt::join(methods, ", "));
  Response response = error_response(
      405, fmt::format("{} does not take {}; valid methods: {}", json::quote(path), method, allow));
  response.headers = {{"Allow", allow}};
  return response;
}

void route_request(Service& service, const Request& request, const Reply& reply) {
  for (const Route& route : route_table()) {
    const auto id = match(route, request.path);
    if (!id || route.method != request.method) continue;
    Query query(request.query, route.parameters);
    if (!id->empty()) query.add("id", std::string(*id));
    const json::Json document = json::parse(request.body.empty() ? "{}" : request.body);
    const json::Input body(document);
    if (route.method != "POST") body.allow_only({});
    route.handle(
        {service, service.cluster, std::move(query), body, request.body, reply, request.caller});
    return;
  }
  reply(no_route(request.method, request.path));
}

}  // namespace

void dispatch(Service& service, const Request& request, const Reply& reply) {
  try {
    route_request(service, request, reply);
  } catch (const UsageError& error) {
    reply(error_response(400, error.what()));
  } catch (const CheckFailed& error) {
    reply(error_response(409, error.what()));
  } catch (const std::exception& error) {
    reply(error_response(500, error.what()));
  }
}

}  // namespace mini_broker::control
