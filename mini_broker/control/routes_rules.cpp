#include <vector>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"

// Rules, actions, and what went wrong with them.
namespace mini_broker::control {
namespace {

json::Json messages_of(const std::vector<Failure>& failures) {
  json::Json list = json::Json::array();
  for (const Failure& failure : failures) list.push_back(json::encode_prose(failure.message));
  return list;
}

}  // namespace

void post_rule(const Call& call) {
  call.reply(response_with("id", call.cluster.add_rule(json::read_rule(call.body)).id));
}

void delete_rule(const Call& call) {
  call.cluster.cancel(Rule{call.query.small_number("id")});
  call.reply({});
}

void post_action(const Call& call) {
  call.cluster.perform(json::read_action(call.body));
  call.reply({});
}

void get_unfired_rules(const Call& call) {
  call.reply(response_with("unfired_rules", messages_of(call.cluster.unfired_rules())));
}

void get_failures(const Call& call) {
  call.reply(response_with("failures", messages_of(call.cluster.failures())));
}

void post_failure(const Call& call) {
  call.body.allow_only({"message"});
  call.cluster.report_failure({.message = call.body.at("message").text()});
  call.reply({});
}

}  // namespace mini_broker::control
