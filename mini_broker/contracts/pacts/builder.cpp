#include <set>

#include <mini_broker/json.hpp>
#include <mini_broker/pact/builder.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"
#include "mini_broker/contracts/pacts/shape_parts.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

Json written_contents(const Json& example, const std::string& type, Specification specification) {
  const bool as_base64 = !is_text_type(type);
  Json content = as_base64 ? Json(json::to_base64(example.get<std::string>())) : example;
  if (specification == Specification::v4) {
    return {{"content", content},
            {"contentType", type},
            {"encoded", as_base64 ? Json("base64") : Json(false)}};
  }
  // V3 reads string contents as JSON text, so a payload that is a JSON string is encoded twice.
  return is_json_type(type) && content.is_string() ? Json(json::compact(content)) : content;
}

Json written_interaction(const PactBuilder::Expectation& expected, Specification specification) {
  if (!expected.payload) refuse("it needs json(), text() or tombstone()");
  const Shape::Parts& payload = expected.payload->parts();
  const Shape metadata = object(expected.metadata);
  if (specification == Specification::v3 && (payload.needs_v4 || metadata.parts().needs_v4)) {
    refuse("not_empty(), semver(), keyed_by() and contains() need V4");
  }
  Json interaction{{"description", expected.description},
                   {"contents", nullptr},
                   {"metadata", metadata.parts().example}};
  if (specification == Specification::v4) interaction["type"] = message_interaction_type;
  for (const auto& [name, params] : expected.states) {
    Json& state = interaction["providerStates"].emplace_back(Json{{"name", name}});
    if (!params.parts().example.empty()) state["params"] = params.parts().example;
  }
  if (!payload.example.is_null()) {
    interaction["contents"] =
        written_contents(payload.example, expected.content_type, specification);
    interaction["metadata"].emplace("contentType", expected.content_type);
  }
  if (!payload.rules.empty()) interaction["matchingRules"]["body"] = payload.category();
  for (const auto& [path, list] : metadata.parts().rules) {
    interaction["matchingRules"]["metadata"][path.starts_with('.') ? path.substr(1) : "$" + path] =
        list;
  }
  return interaction;
}

std::string written_pact(const PactOptions& options,
                         const std::vector<PactBuilder::Expectation>& expectations) {
  const bool v4 = options.specification == Specification::v4;
  Json pact;
  pact["consumer"]["name"] = options.consumer;
  pact["provider"]["name"] = options.provider;
  pact["metadata"]["pactSpecification"]["version"] = v4 ? "4.0" : "3.0.0";
  if (!options.version.empty()) pact["metadata"][own_metadata][version_field] = options.version;
  for (const Tolerance tolerance : options.tolerates)
    pact["metadata"][own_metadata][tolerates_field].push_back(std::string(name_of(tolerance)));
  for (const auto& expected : expectations) {
    pact[v4 ? "interactions" : "messages"].push_back(
        json::at_place(json::quote(expected.description),
                       [&] { return written_interaction(expected, options.specification); }));
  }
  return json::compact(pact);
}

void require_sound(const Pact& pact) {
  std::set<std::string> ids;
  for (const Interaction& interaction : pact.interactions()) {
    const std::string name = json::quote(interaction.description());
    if (!ids.insert(interaction.id()).second) refuse("{} is expected twice", name);
    const auto mismatches = interaction.check(interaction.example(), {interaction.topic()});
    if (!mismatches.empty()) {
      refuse("{}: the example breaks its own rules: {}", name, to_string(mismatches.front()));
    }
  }
}

}  // namespace

PactBuilder::PactBuilder(PactOptions options) : options_(std::move(options)) {}

PactBuilder::Expectation& PactBuilder::current() {
  if (expectations_.empty()) refuse("call expects() before you describe a message");
  return expectations_.back();
}

PactBuilder& PactBuilder::expects(std::string description) {
  expectations_.push_back({.description = std::move(description)});
  return *this;
}

PactBuilder& PactBuilder::given(std::string state, const std::vector<Field>& params) {
  current().states.push_back({std::move(state), object(params)});
  return *this;
}

PactBuilder& PactBuilder::given_snapshot(std::string state, const Snapshot& snapshot) {
  return given(std::move(state),
               {Field{snapshot_param, from_json(mini_broker::to_json(snapshot))}});
}

PactBuilder& PactBuilder::json(const Shape& payload) {
  current().payload = payload;
  current().content_type = json_media_type;
  return *this;
}

PactBuilder& PactBuilder::text(const Shape& payload, std::string content_type) {
  if (!payload.parts().example.is_string()) refuse("text() takes a string, or a rule on one");
  current().payload = payload;
  current().content_type = std::move(content_type);
  return *this;
}

PactBuilder& PactBuilder::tombstone() { return json(nullptr); }
PactBuilder& PactBuilder::key(const Shape& key) { return header(key_metadata, key); }
PactBuilder& PactBuilder::topic(const std::string& name) { return header(topic_metadata, name); }

PactBuilder& PactBuilder::header(std::string name, const Shape& value) {
  current().metadata.push_back({std::move(name), value});
  return *this;
}

Pact PactBuilder::build() const {
  if (options_.consumer.empty() || options_.provider.empty()) {
    refuse("a pact needs a consumer and a provider");
  }
  try {
    const Pact pact = Pact::parse(written_pact(options_, expectations_));
    require_sound(pact);
    return options_.strict ? pact.strict() : pact;
  } catch (const Json::type_error& error) {
    refuse("a pact's text must be UTF-8: {}", error.what());
  }
}

}  // namespace mini_broker::pact
