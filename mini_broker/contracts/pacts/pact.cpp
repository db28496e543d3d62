#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <mini_broker/pact/pact.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/contracts/matching/strict_rules.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"
#include "mini_broker/contracts/pacts/files.hpp"
#include "mini_broker/contracts/pacts/spelled_json.hpp"

namespace mini_broker::pact {

using json::Input;
using json::Json;

struct Pact::Contents {
  explicit Contents(Json source);

  // A copy of the document with one field of our own metadata set.
  [[nodiscard]] Json with(const std::string& field, Json value) const;

  std::shared_ptr<const Json> document;
  std::string consumer;
  std::string version;
  std::string provider;
  bool strict = false;
  std::set<Tolerance> tolerances;
  Json extensions = Json::object();
  std::string fingerprint;
  std::vector<Interaction> interactions;
  // For each interaction, where it stands in the document.
  std::vector<Json::json_pointer> places;
  std::vector<std::string> others;

 private:
  void read_metadata(const Input& root);
  void read_interactions(const Input& root, const char* list, Specification specification);
};

namespace {

constexpr std::array<std::string_view, 3> tolerance_names{"redelivery", "replay", "leader_change"};

bool is_message(const Input& interaction) {
  if (!interaction.find("type") && interaction.find("request")) return false;
  return interaction.at("type").choice({message_interaction_type, "Synchronous/HTTP",
                                        "Synchronous/Messages"}) == message_interaction_type;
}

// The interaction without the ids and comments that a Pact Broker or another library adds.
Json demands_of(Json interaction) {
  for (const char* field : {"_id", "key", "comments"}) interaction.erase(field);
  return without_spellings(std::move(interaction));
}

}  // namespace

Tolerance read_tolerance(const Input& input) {
  const std::string_view name = input.choice({tolerance_names.begin(), tolerance_names.end()});
  return static_cast<Tolerance>(std::ranges::find(tolerance_names, name) - tolerance_names.begin());
}

bool has_only_other_interactions(const Input& pact) {
  const auto list = pact.find("interactions");
  if (!list || pact.find("messages")) return false;
  const std::vector<bool> are_messages = list->list(is_message);
  return !are_messages.empty() && std::count(are_messages.begin(), are_messages.end(), true) == 0;
}

std::string_view name_of(Tolerance tolerance) {
  return tolerance_names.at(static_cast<std::size_t>(tolerance));
}

Pact::Contents::Contents(Json source) : document(std::make_shared<Json>(std::move(source))) {
  const Input root(*document);
  consumer = root.at("consumer").at("name").text();
  provider = root.at("provider").at("name").text();
  read_metadata(root);
  read_interactions(root, "messages", Specification::v3);
  read_interactions(root, "interactions", Specification::v4);
  if (interactions.empty()) refuse("the pact has no message interactions, so it checks nothing");

  std::vector<std::string> demands;
  for (const auto& place : places) {
    demands.push_back(json::compact(demands_of(document->at(place))));
  }
  std::ranges::sort(demands);
  fingerprint = short_hash(json::compact(Json::array({demands, strict, extensions})));
}

void Pact::Contents::read_metadata(const Input& root) {
  // A Pact Broker adds this to the pacts that it serves.
  const Json::json_pointer broker_version("/_links/pb:consumer-version/name");
  if (document->contains(broker_version)) {
    version = Input(document->at(broker_version), json::Path(broker_version.to_string())).text();
  }
  const auto metadata = root.find("metadata");
  const auto own = metadata ? metadata->find(own_metadata) : std::nullopt;
  if (!own) return;
  if (const auto field = own->find(version_field)) version = field->text();
  if (const auto field = own->find(strict_field)) strict = field->flag();
  if (const auto field = own->find(tolerates_field)) {
    for (const Tolerance tolerance : field->list(read_tolerance)) tolerances.insert(tolerance);
  }
  extensions = own->value();
  extensions.erase(version_field);
  extensions.erase(strict_field);
}

void Pact::Contents::read_interactions(const Input& root, const char* list,
                                       Specification specification) {
  const auto field = root.find(list);
  if (!field) return;
  const auto items = field->list([](const Input& item) { return item; });
  for (std::size_t index = 0; index < items.size(); ++index) {
    const Input& item = items[index];
    if (specification == Specification::v4 && !is_message(item)) {
      others.push_back(item.at("description").text());
      continue;
    }
    interactions.emplace_back(compile(document, item, specification, strict));
    places.push_back(Json::json_pointer() / list / index);
  }
}

Json Pact::Contents::with(const std::string& field, Json value) const {
  Json changed = *document;
  changed["metadata"][own_metadata][field] = std::move(value);
  return changed;
}

Pact::Pact(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

Pact Pact::parse(std::string_view text) {
  return Pact(std::make_shared<Contents>(parse_pact_document(text)));
}

Pact Pact::load(const std::string& file) { return json::with_file(file, parse); }

const std::string& Pact::consumer() const { return contents_->consumer; }
const std::string& Pact::version() const { return contents_->version; }
const std::string& Pact::provider() const { return contents_->provider; }
bool Pact::is_strict() const { return contents_->strict; }
const std::set<Tolerance>& Pact::tolerances() const { return contents_->tolerances; }
const std::vector<Interaction>& Pact::interactions() const { return contents_->interactions; }
const std::vector<std::string>& Pact::other_interactions() const { return contents_->others; }
const std::string& Pact::fingerprint() const { return contents_->fingerprint; }

const Interaction& Pact::interaction(std::string_view name) const {
  const auto is_named = [&](const Interaction& one) {
    return one.description() == name || one.id() == name;
  };
  const auto count = std::ranges::count_if(interactions(), is_named);
  if (count == 1) return *std::ranges::find_if(interactions(), is_named);
  std::vector<std::string> names;
  for (const Interaction& one : interactions()) {
    names.push_back(fmt::format("{} ({})", json::quote(one.description()), one.id()));
  }
  refuse("{} interactions of {} are named {}; choose a description or id from: {}", count,
         consumer(), json::quote(name), list_of(names));
}

std::vector<Message> Pact::examples() const {
  std::vector<Message> messages;
  for (const Interaction& one : interactions()) messages.push_back(one.example());
  return messages;
}

Pact Pact::strict() const {
  if (is_strict()) return *this;
  Json changed = contents_->with(strict_field, true);
  for (std::size_t index = 0; index < interactions().size(); ++index) {
    const Interaction::Compiled& compiled = interactions()[index].compiled();
    if (compiled.form != PayloadForm::json) continue;
    Json& rules = changed[contents_->places[index]]["matchingRules"];
    rules["body"] = strict_rules(compiled.payload_plan->root());
    rules.erase("content");
    rules.erase("contents");
  }
  return Pact(std::make_shared<Contents>(std::move(changed)));
}

Pact Pact::with_version(const std::string& version) const {
  if (version == this->version()) return *this;
  if (!json::is_utf8(version)) refuse("the version {} is not UTF-8", json::quote(version));
  return Pact(std::make_shared<Contents>(contents_->with(version_field, version)));
}

std::optional<std::string> Pact::extension(const std::string& name) const {
  if (!contents_->extensions.contains(name)) return {};
  return json::compact(contents_->extensions.at(name));
}

Pact Pact::with_extension(const std::string& name, std::string_view json) const {
  if (name == version_field || name == strict_field || !json::is_utf8(name)) {
    refuse("{} cannot name an extension", json::quote(name));
  }
  return parse(spelled_compact(contents_->with(name, json::parse(json))));
}

std::string Pact::to_json() const { return spelled_indented(*contents_->document) + '\n'; }

std::string Pact::write(const std::string& folder) const {
  const auto path = std::filesystem::path(folder) /
                    (file_name_for(consumer()) + '-' + file_name_for(provider()) + ".json");
  replace_file(path, to_json());
  return path.string();
}

}  // namespace mini_broker::pact
