#include "mini_broker/control/server.hpp"

#include "mini_broker/control/routes.hpp"

namespace mini_broker::control {
namespace {

http::Site site_of(Service& service) {
  return {.handle = [&service](const Request& request,
                               const Reply& reply) { dispatch(service, request, reply); },
          .refusal = error_response,
          .failed = [&service](const std::string& why) { service.cluster.report_failure({why}); },
          .max_body_bytes = json::max_document_bytes};
}

}  // namespace

Server::Server(Cluster& cluster, int port)
    : service_{.cluster = cluster}, server_(site_of(service_), port) {}

}  // namespace mini_broker::control
