#include <chrono>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

// Waiting for a condition, and asking why it does not hold.
namespace mini_broker::control {
namespace {

constexpr std::chrono::milliseconds longest_wait = std::chrono::hours{24};

// Not 408, which some HTTP clients answer by silently sending the request again.
constexpr unsigned wait_failed_status = 409;

Response failed_wait(const Failure& failure) {
  json::Json object = json::write_failure(failure);
  object["error"] = object.at("message");
  object.erase("message");
  Response response{.body = json::compact(object)};
  response.status = wait_failed_status;
  return response;
}

Condition awaited_condition(const json::Input& body) {
  if (const auto until = body.find("until")) {
    body.allow_only({"until", "timeout_ms"});
    return json::read_condition(*until);
  }
  json::Json term = body.value();
  term.erase("timeout_ms");
  return json::read_condition(json::Input(term));
}

}  // namespace

void post_wait(const Call& call) {
  std::optional<std::chrono::milliseconds> timeout;
  if (const auto field = call.body.find("timeout_ms")) {
    timeout.emplace(field->number(0, longest_wait.count()));
  }
  Runtime::of(call.cluster)
      .wait(
          awaited_condition(call.body), timeout,
          [reply = call.reply](const std::optional<Failure>& failure) {
            reply(failure ? failed_wait(*failure) : Response{});
          },
          call.caller);
}

void post_check(const Call& call) {
  const auto why_not = call.cluster.why_not(json::read_condition(call.body));
  json::Json object;
  object["holds"] = !why_not;
  if (why_not) object["why_not"] = json::encode_prose(*why_not);
  call.reply({.body = json::compact(object)});
}

void get_blockers(const Call& call) {
  json::Json details = json::Json::array();
  for (const Blocker& blocker : call.cluster.diagnose())
    details.push_back(json::write_blocker(blocker));
  call.reply(response_with_details("blockers", details));
}

}  // namespace mini_broker::control
