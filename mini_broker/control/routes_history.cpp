#include <sstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>
#include <mini_broker/report.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/event_names.hpp"
#include "mini_broker/model/json/forms.hpp"

// What has happened, and how things stand.
namespace mini_broker::control {

void get_history(const Call& call) {
  const auto after = call.query.has("after") ? call.query.number("after") : 0;
  History history = call.cluster.history(after);
  if (call.query.has("kind")) {
    const EventKind kind = event_kind_named(call.query.text("kind"));
    std::erase_if(history.events, [kind](const Event& event) { return event.kind != kind; });
  }
  call.reply({.body = to_json(history)});
}

void get_timeline(const Call& call) {
  const History history = call.cluster.decoded_history();
  const std::string text = call.query.has("lines")
                               ? timeline(history, call.query.small_number("lines"))
                               : timeline(history);
  call.reply(response_with("timeline", json::encode_prose(text)));
}

void get_report(const Call& call) {
  const std::string group = call.query.has("group") ? call.query.name("group") : "";
  call.reply({.body = to_json(check(call.cluster.history(), group))});
}

void get_unprocessed(const Call& call) {
  std::vector<std::string> topics;
  std::istringstream list(call.query.has("topics") ? call.query.text("topics") : "");
  for (std::string topic; std::getline(list, topic, ',');) topics.push_back(topic);
  const auto findings = unprocessed(call.cluster.history(), call.query.name("group"), topics);
  call.reply(response_with("findings", json::write_findings(findings)));
}

void get_deliveries(const Call& call) {
  const int count = deliveries(call.cluster.history(), call.query.name("group"),
                               call.query.partition(), Record{call.query.number("record")});
  call.reply(response_with("deliveries", count));
}

void get_snapshot(const Call& call) { call.reply({.body = to_json(call.cluster.snapshot())}); }

void post_diff(const Call& call) {
  call.body.allow_only({"before", "after", "compare"});
  const Snapshot before = json::read_snapshot(call.body.at("before"));
  const auto given_after = call.body.find("after");
  const Snapshot after = given_after ? json::read_snapshot(*given_after) : call.cluster.snapshot();
  const auto compare = call.body.find("compare");
  const bool layout = compare && compare->choice({"everything", "layout"}) == "layout";
  const auto lines = diff(before, after, layout ? Compare::layout : Compare::everything);
  call.reply(response_with("differences", json::write_prose(lines)));
}

}  // namespace mini_broker::control
