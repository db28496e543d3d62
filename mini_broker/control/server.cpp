#include "mini_broker/control/server.hpp"

#include <utility>

#include "mini_broker/control/routes.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::control {
namespace {

http::Site site_of(Service& service, std::string token) {
  const ClusterOptions& options = service.cluster.options();
  http::Access access{options.listen_address, options.advertised_host, std::move(token)};
  if (!access.is_local() && access.token.empty())
    throw UsageError("a control port beyond loopback needs a token");
  return {.handle = [&service](const Request& request,
                               const Reply& reply) { dispatch(service, request, reply); },
          .refusal = error_response,
          .failed =
              [&service](const std::string& why) {
                service.cluster.report_failure({why, {}, FailureKind::internal});
              },
          .max_body_bytes = json::max_document_bytes,
          .access = std::move(access)};
}

RegistryOptions beside(const Cluster& cluster, const std::string& token, RegistryOptions options) {
  options.listen_address = cluster.options().listen_address;
  options.advertised_host = cluster.options().advertised_host;
  options.token = token;
  return options;
}

}  // namespace

Server::Server(Cluster& cluster, int port, std::string token, RegistryOptions registry)
    : registry_(cluster, beside(cluster, token, std::move(registry))),
      service_{.cluster = cluster, .registry = registry_},
      server_(site_of(service_, std::move(token)), port) {
  if (cluster.options().clock == ClockMode::virtual_time)
    Runtime::of(cluster).add_server(server_.port(), server_.thread());
}

}  // namespace mini_broker::control
