#include "mini_broker/contracts/pacts/compiled.hpp"

#include <nlohmann/json.hpp>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"
#include "mini_broker/contracts/pacts/spelled_json.hpp"

namespace mini_broker::pact {
namespace {

using json::Input;
using json::Json;

struct Payload {
  PayloadForm form = PayloadForm::any;
  std::optional<std::string> bytes;
};

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : json::compact(value);
}

std::optional<Input> first_of(const Input& input, const char* field, const char* other_field) {
  auto found = input.find(field);
  return found ? found : input.find(other_field);
}

const Json& object_in(const Input& input) {
  if (!input.value().is_object()) input.refuse_all_but("an object");
  return input.value();
}

State read_state(const Input& input) {
  if (input.value().is_string()) return {.name = input.text()};
  State state{.name = input.at("name").text()};
  if (const auto params = input.find("params")) {
    state.params_json = json::compact(object_in(*params));
    for (const auto& param : params->value().items()) {
      state.params[param.key()] = plain_text(param.value());
    }
    // A broken snapshot is refused where the pact is read.
    json::at_place(params->path(), [&] { return state.snapshot(); });
  }
  return state;
}

std::vector<State> read_states(const Input& input) {
  if (const auto states = input.find("providerStates")) return states->list(read_state);
  const auto state = first_of(input, "providerState", "provider_state");
  return state && !state->text().empty() ? std::vector{read_state(*state)} : std::vector<State>{};
}

MetadataRole role_of(std::string_view name) {
  const auto is = [&](std::string_view known) { return ascii::same_in_any_case(name, known); };
  if (is("contentType") || is("content-type")) return MetadataRole::content_type;
  if (is(key_metadata) || is("kafka_key") || is("key")) return MetadataRole::key;
  if (is(topic_metadata) || is("topic")) return MetadataRole::topic;
  return MetadataRole::header;
}

Payload payload_of(std::string bytes, std::string_view type) {
  if (bytes.empty()) return {PayloadForm::none, ""};
  const bool is_json = is_json_type(type.empty() ? sniff_media_type(bytes) : type);
  return {is_json ? PayloadForm::json : PayloadForm::text, std::move(bytes)};
}

Payload read_bare_payload(const Json& contents, const std::string& type) {
  if (contents.is_null()) return {PayloadForm::none};
  if (!contents.is_string()) return {PayloadForm::json, spelled_compact(contents)};
  const auto& text = contents.get_ref<const std::string&>();
  if (text.empty()) return payload_of(text, type);
  if (base_media_type(type) == registry_media_type) return payload_of(text, type);
  if (is_json_type(type) && !Document(text).error().empty()) {
    return {PayloadForm::json, spelled_compact(contents)};
  }
  const bool is_text = type.empty() || is_text_type(type);
  return payload_of(is_text ? text : json::from_base64(text).value_or(text), type);
}

Payload read_wrapped_payload(const Input& contents, const std::string& type) {
  const auto content = contents.find("content");
  if (!content) return {PayloadForm::none};
  const auto encoded = contents.find("encoded");
  const bool is_encoded = encoded && encoded->value() != false;
  if (!content->value().is_string()) return read_bare_payload(content->value(), type);
  if (!is_encoded && is_json_type(type) && !content->text().empty()) {
    return {PayloadForm::json, json::compact(content->value())};
  }
  if (!is_encoded || ascii::same_in_any_case(encoded->text(), "json")) {
    return payload_of(content->text(), type);
  }
  if (!ascii::same_in_any_case(encoded->text(), "base64")) {
    encoded->refuse_all_but("false, base64 or JSON");
  }
  auto bytes = json::from_base64(content->text());
  if (!bytes) content->refuse_all_but("base64");
  return payload_of(std::move(*bytes), type);
}

// Changes `type` if the contents have one of their own.
Payload read_payload(const Input& input, Specification specification, std::string& type) {
  if (!input.value().contains("contents")) return {};
  const Json& contents = input.value()["contents"];
  if (specification == Specification::v3 || !contents.is_object()) {
    return read_bare_payload(contents, type);
  }
  if (contents.contains("content")) {
    if (const auto own_type = input.at("contents").find("contentType")) type = own_type->text();
    return read_wrapped_payload(input.at("contents"), type);
  }
  std::size_t attributes = 0;
  for (const char* name : {"contentType", "contentTypeHint", "encoded"}) {
    attributes += contents.count(name);
  }
  return attributes == contents.size() ? Payload{} : read_bare_payload(contents, type);
}

void read_matching_rules(const Input& rules, const Json& metadata, Interaction::Compiled& into) {
  const bool by_jvm = into.pact->contains(Json::json_pointer("/metadata/pact-jvm"));
  const Dialect dialect = by_jvm ? Dialect::jvm : Dialect::rust;
  // Rules that are silently left out would leave a pact that checks something else.
  for (const auto& [name, category] : rules.entries()) {
    if (object_in(category).empty()) continue;
    if (name == "metadata") {
      into.metadata_rules = read_rules(category, dialect, &metadata);
    } else if (name == "body" || name == "content" || name == "contents") {
      into.payload_rules = read_rules(category, dialect);
    } else {
      rules.refuse(json::quote(name) + " is not a category of a message: body, content, metadata");
    }
  }
}

// Fills in the example's headers, key and topic, and returns the content type, or "".
std::string compile_metadata(const Json& metadata, Interaction::Compiled& into) {
  const Value& example = into.metadata_example.emplace(json::compact(metadata)).root();
  if (!into.metadata_example->error().empty()) refuse("{}", into.metadata_example->error());
  const Plan& plan = into.metadata_plan.emplace(example, into.metadata_rules, false);
  std::string content_type;
  for (const Node* node : plan.root().children.own) {
    const std::string name(node->example->key);
    const MetadataRole role = role_of(name);
    into.metadata.push_back({name, role, node});
    std::optional<std::string> text;
    if (!metadata[name].is_null()) text = plain_text(metadata[name]);
    if (role == MetadataRole::key) {
      into.example.key = text;
    } else if (role == MetadataRole::topic) {
      into.topic = text.value_or("");
    } else if (role == MetadataRole::content_type) {
      content_type = text.value_or("");
    } else {
      into.example.headers.push_back({name, text});
    }
  }
  return content_type;
}

void compile_payload(Payload payload, bool strict, Interaction::Compiled& into) {
  into.form = payload.form;
  into.example.value = std::move(payload.bytes);
  if (into.form == PayloadForm::json) {
    std::string& bytes = *into.example.value;
    const Document& example = into.json_example.emplace(into.framed ? unframed(bytes) : bytes);
    // The schema's id is 1, as in pact-jvm.
    if (into.framed && !bytes.starts_with('\0')) bytes.insert(0, "\0\0\0\0\1", 5);
    if (!example.error().empty()) refuse("the contents are not JSON: {}", example.error());
    into.payload_plan.emplace(example.root(), into.payload_rules, strict);
  } else if (into.form == PayloadForm::text) {
    if (into.payload_rules.has_branches()) {
      refuse("the contents are not JSON, so only the rules at $ can be checked");
    }
    into.text_example = string_value(*into.example.value);
    into.payload_plan.emplace(into.text_example, into.payload_rules, strict);
  }
}

}  // namespace

std::string short_hash(std::string_view text) {
  std::string hex;
  for (const unsigned char byte : crypto::hash("SHA256", text).substr(0, 8)) {
    hex += fmt::format("{:02x}", byte);
  }
  return hex;
}

std::shared_ptr<const Interaction::Compiled> compile(std::shared_ptr<const Json> pact,
                                                     const Input& input,
                                                     Specification specification, bool strict) {
  auto compiled = std::make_shared<Interaction::Compiled>();
  compiled->pact = std::move(pact);
  compiled->description = input.at("description").text();
  compiled->states = read_states(input);
  Json identity = Json::array({compiled->description});
  for (const State& state : compiled->states) identity.push_back({state.name, state.params_json});
  compiled->id = short_hash(json::compact(identity));
  if (const auto id = input.find("_id")) compiled->broker_id = plain_text(id->value());
  if (const auto pending = input.find("pending")) compiled->pending = pending->flag();

  const auto listed = first_of(input, "metaData", "metadata");
  const Json metadata = listed ? object_in(*listed) : Json::object();
  if (const auto rules = input.find("matchingRules")) {
    read_matching_rules(*rules, metadata, *compiled);
  }
  std::string type =
      json::at_place(input.path(), [&] { return compile_metadata(metadata, *compiled); });
  Payload payload = read_payload(input, specification, type);
  compiled->framed = base_media_type(type) == registry_media_type;
  json::at_place(input.path(), [&] { compile_payload(std::move(payload), strict, *compiled); });
  return compiled;
}

}  // namespace mini_broker::pact
