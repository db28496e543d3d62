#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/control/handlers.hpp"

// Guards and other scoped objects. A POST opens one and returns its id, and a DELETE ends it.
namespace mini_broker::control {
namespace {

void open_scope(const Call& call, OpenScopes& scopes, Scope scope) {
  scopes.by_id.emplace(++scopes.last_id, std::move(scope));
  call.reply(response_with("id", scopes.last_id));
}

void end_scope(const Call& call, OpenScopes& scopes, std::string_view kind) {
  const int id = call.query.small_number("id");
  if (scopes.by_id.erase(id) == 0) {
    throw UsageError(fmt::format("id: no {} {} is open", kind, id));
  }
  call.reply({});
}

}  // namespace

void post_guard(const Call& call) {
  call.body.allow_only({});
  open_scope(call, call.service.guards, call.cluster.guard(SourceLine{}));
}

void delete_guard(const Call& call) { end_scope(call, call.service.guards, "guard"); }

void post_client_shutdown(const Call& call) {
  call.body.allow_only({"gates"});
  const bool open = call.body.at("gates").choice({"keep", "open"}) == "open";
  open_scope(call, call.service.shutdowns,
             call.cluster.let_clients_stop(open ? Gates::open : Gates::keep));
}

void delete_client_shutdown(const Call& call) {
  end_scope(call, call.service.shutdowns, "client shutdown");
}

}  // namespace mini_broker::control
