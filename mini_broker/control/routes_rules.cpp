#include <utility>

#include <nlohmann/json.hpp>

#include "mini_broker/control/handlers.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

// Rules, actions, and what went wrong with them.
namespace mini_broker::control {

void post_rule(const Call& call) {
  call.body.allow_only({"when", "then", "file", "line"});
  json::Json form = call.body.value();
  form.erase("file");
  form.erase("line");
  RuleSpec rule = json::read_rule(json::Input(form));
  rule.declared_at = json::read_source_line(call.body);
  call.reply(response_with("id", call.cluster.add_rule(std::move(rule)).id));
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
  call.reply(
      response_with_details("unfired_rules", json::write_failures(call.cluster.unfired_rules())));
}

void get_failures(const Call& call) {
  call.reply(response_with_details("failures", json::write_failures(call.cluster.failures())));
}

void delete_failures(const Call& call) {
  Runtime::of(call.cluster).run([](Broker& broker) { broker.forget_failures(); });
  call.reply({});
}

void post_failure(const Call& call) {
  call.cluster.report_failure(json::read_failure(call.body));
  call.reply({});
}

}  // namespace mini_broker::control
