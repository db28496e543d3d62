#include <string>

#include <nlohmann/json.hpp>

#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runtime/client_config.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "mini_broker/runtime/security_settings.hpp"

// How a client finds the cluster, and the application's word on what it processed.
namespace mini_broker::control {
namespace {

// Replies once the rules at the point are done, which a gate may put off for long.
void report_work(const Call& call, EventKind kind) {
  const json::Input& body = call.body;
  body.allow_only({"group", "topic", "partition", "record", "client"});
  const std::string group = body.at("group").name();
  const TopicPartition partition = json::read_partition(body);
  const Record record{body.at("record").number(0)};
  const auto client = body.find("client");
  Runtime::of(call.cluster)
      .report_work(kind, group, partition, record, client ? client->name() : "",
                   [reply = call.reply] { reply({}); });
}

}  // namespace

void get_bootstrap(const Call& call) {
  call.reply(response_with("bootstrap", call.query.has("listener")
                                            ? call.cluster.listener(call.query.name("listener"))
                                            : call.cluster.bootstrap()));
}

void post_bootstrap(const Call& call) {
  call.body.allow_only({"client"});
  call.reply(response_with("bootstrap", call.cluster.bootstrap(call.body.at("client").name())));
}

void get_client_config(const Call& call) {
  const std::string library = call.query.has("client") ? call.query.name("client") : "librdkafka";
  const Settings settings = call.cluster.client_config(call.query.name("id"), library);
  const Settings secured = security_settings(call.cluster, library, call.query.name("id"));
  json::Json answer = json::write_settings(settings);
  for (const auto& [name, value] : settings) {
    if (is_number_setting(library, name) && !secured.contains(name))
      answer[name] = std::stoll(value);
  }
  call.reply({.body = json::compact(answer)});
}

void post_processing(const Call& call) { report_work(call, EventKind::processing); }

void post_processed(const Call& call) { report_work(call, EventKind::processed); }

void post_abandoned(const Call& call) { report_work(call, EventKind::processing_abandoned); }

}  // namespace mini_broker::control
