#include <iostream>
#include <memory>
#include <optional>
#include <set>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/cli/contract.hpp"
#include "mini_broker/cli/final_trace.hpp"
#include "mini_broker/cli/support/schema_file.hpp"
#include "mini_broker/contracts/pacts/messages_file.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::cli {
namespace {

struct VerifyOptions {
  PactSource source;
  std::string provider_version;
  std::string message_file;
  std::string record_file;
  std::string messages_file;
  std::string interaction;
  std::vector<std::string> headers;
  std::optional<std::string> key;
  std::string topic;
  std::optional<std::string> schema_file;
  std::optional<SchemaType> schema_type;
  std::string build_url;
  bool publish = false;
  bool payload_only = false;
  bool json = false;
};

std::optional<SchemaFile> given_schema(const VerifyOptions& options) {
  if (!options.schema_file) return {};
  const auto usual =
      options.schema_file->ends_with(".proto") ? SchemaType::protobuf : SchemaType::avro;
  return SchemaFile(*options.schema_file, options.schema_type.value_or(usual));
}

Message given_record(const VerifyOptions& options) {
  if (!options.record_file.empty()) {
    return json::with_file(options.record_file, [](const std::string& text) {
      const json::Json record = json::parse(text);
      return json::read_message(json::Input(record));
    });
  }
  std::string payload = json::at_place(printable(options.message_file),
                                       [&] { return json::read_file(options.message_file); });
  Message record{.key = options.key, .value = std::move(payload)};
  for (const std::string& header : options.headers) {
    const std::size_t equals = header.find('=');
    if (equals == std::string::npos) {
      refuse("--header: expected NAME=VALUE, found {}", json::quote(header));
    }
    record.headers.push_back({header.substr(0, equals), header.substr(equals + 1)});
  }
  return record;
}

pact::Produced given_message(const VerifyOptions& options) {
  pact::Produced made{given_record(options), options.topic};
  if (const auto schema = given_schema(options)) schema->decode(made.message);
  return made;
}

// One message must satisfy some interaction of each pact.
pact::Verification verify_one_message(const VerifyOptions& options,
                                      const std::vector<pact::Pact>& pacts,
                                      std::set<std::string>& unchecked, LoneTrace& trace) {
  const pact::Produced made = given_message(options);
  const pact::CheckOptions how{made.topic,
                               options.payload_only ? pact::Part::payload : pact::Part::all};
  pact::Verification verification;
  for (const pact::Pact& one : pacts) {
    const auto started = std::chrono::steady_clock::now();
    verification.pacts.push_back(check(one, made.message, how, options.interaction));
    trace.note(span_of(one, verification.pacts.back().interactions.front(), "", started));
    for (const pact::InteractionResult& result : verification.pacts.back().interactions) {
      const auto names = result.interaction.required_metadata();
      if (options.payload_only) unchecked.insert(names.begin(), names.end());
    }
  }
  return verification;
}

// Every interaction must be satisfied by its message. Whoever made those has set up the states.
pact::Verification verify_each_interaction(const VerifyOptions& options,
                                           const std::vector<pact::Pact>& pacts, LoneTrace& trace) {
  pact::Provider provider(pacts.empty() ? options.source.provider : pacts.front().provider(),
                          options.provider_version);
  provider.trace_with([&](NotedSpan span) { trace.note(std::move(span)); });
  provider.other_states([](const pact::State& /*state*/) {});
  if (options.messages_file.empty()) {
    return provider.other_messages([made = given_message(options)] { return made; }).verify(pacts);
  }
  const auto messages = pact::read_messages_file(options.messages_file);
  const auto schema = given_schema(options);
  provider.other_messages([&](const pact::Interaction& interaction) {
    auto found = messages.find(interaction.id());
    if (found == messages.end()) found = messages.find(interaction.description());
    if (found == messages.end()) {
      refuse("the file of messages has none for this interaction, only for: {}", keys_of(messages));
    }
    pact::Produced made = found->second;
    if (schema) schema->decode(made.message);
    return made;
  });
  return provider.verify(pacts);
}

void publish_results(const VerifyOptions& options, const pact::Verification& verification) {
  const pact::ProviderBuild build{
      options.provider_version, options.source.broker_selection.provider_branch, options.build_url};
  for (const pact::Pact& one :
       pact::PactBroker(options.source.broker).publish(verification, build)) {
    tell(fmt::format("no result is published for {}, whose pact is not all messages",
                     pact::consumer_of(one)));
  }
}

ExitStatus verify_contracts(const VerifyOptions& options) {
  if (options.message_file.empty() && options.record_file.empty() &&
      options.messages_file.empty()) {
    refuse("name what to check with --message, --record or --messages");
  }
  const bool from_folder = !options.source.folder.empty();
  const bool from_broker = !options.source.broker.empty();
  if (!options.provider_version.empty() && !from_folder && !from_broker)
    refuse("--provider-version requires --folder or --broker");
  const std::vector<pact::Pact> pacts = options.source.load();
  std::set<std::string> unchecked;
  LoneTrace trace;
  const pact::Verification verification =
      from_folder || from_broker || !options.messages_file.empty()
          ? verify_each_interaction(options, pacts, trace)
          : verify_one_message(options, pacts, unchecked, trace);
  if (from_folder) {
    pact::PactFolder(options.source.folder)
        .record(verification, {options.source.provider, options.provider_version});
  }
  if (options.json) {
    std::cout << to_json(verification, {unchecked.begin(), unchecked.end()}) << '\n';
  } else {
    std::cout << to_string(verification);
    if (!unchecked.empty()) {
      std::cout << "Only the payload was checked, and not: " << printable(list_of(unchecked))
                << '\n';
    }
  }
  trace.export_or_tell({"contract verify", verification.passed()});
  if (options.publish) publish_results(options, verification);
  return verification.passed() ? ExitStatus::passed : ExitStatus::check_failed;
}

}  // namespace

Command contract_verify_command(CLI::App& app) {
  auto options = std::make_shared<VerifyOptions>();
  options->source.declare(app);
  auto* folder = app.get_option("--folder");
  auto* broker = app.get_option("--broker");
  auto* version = app.add_option("--provider-version", options->provider_version,
                                 "Record the results under it");
  folder->needs(version);
  auto* publish = app.add_flag("--publish", options->publish, "Send the results to the Pact Broker")
                      ->needs(broker, version);
  app.add_option("--build-url", options->build_url, "Link them to this build")->needs(publish);
  auto* one = app.add_option("--message", options->message_file, "A file that holds one payload");
  app.add_option("--header", options->headers, "Its headers, as NAME=VALUE")->needs(one);
  app.add_option("--key", options->key, "Its key")->needs(one);
  auto* record =
      app.add_option("--record", options->record_file, "Or a whole record, as JSON")->excludes(one);
  auto* each = app.add_option("--messages", options->messages_file,
                              "JSON with a message for each interaction")
                   ->excludes(one, record);
  app.add_option("--topic", options->topic, "The one message's topic")->excludes(each);
  app.add_option("--interaction", options->interaction, "The description or id that it must meet")
      ->excludes(each, folder, broker);
  app.add_flag("--payload-only", options->payload_only,
               "Leave its headers, key and topic unchecked")
      ->excludes(each, folder, broker);
  auto* schema =
      app.add_option("--schema", options->schema_file,
                     "The values are framed for a registry, and written with this schema");
  app.add_option_function<std::string>(
         "--schema-type",
         [options](const std::string& name) {
           if (name != "AVRO" && name != "JSON" && name != "PROTOBUF")
             throw CLI::ValidationError("--schema-type", "expected AVRO, JSON or PROTOBUF");
           if (name == "AVRO") options->schema_type = SchemaType::avro;
           if (name == "JSON") options->schema_type = SchemaType::json;
           if (name == "PROTOBUF") options->schema_type = SchemaType::protobuf;
         },
         "AVRO, JSON or PROTOBUF. By default a .proto file is PROTOBUF, and any other AVRO")
      ->needs(schema);
  app.add_flag("--json", options->json, "Print the result as JSON");
  return [options] { return verify_contracts(*options); };
}

}  // namespace mini_broker::cli
