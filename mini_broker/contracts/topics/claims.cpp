#include "mini_broker/contracts/topics/claims.hpp"

#include <algorithm>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/matching/checker.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"

namespace mini_broker::pact {
namespace {

const Node* field_of(const Node& node, const std::string& name) {
  if (node.example->kind != Kind::object) return nullptr;
  const auto& own = node.children.own;
  const auto found =
      std::ranges::find(own, name, [](const Node* one) { return one->example->key; });
  return found == own.end() ? nullptr : *found;
}

}  // namespace

std::vector<Interaction> interactions_on(const std::string& topic, const Pact& pact) {
  std::vector<Interaction> found = pact.interactions();
  std::erase_if(found, [&](const Interaction& interaction) {
    return std::ranges::any_of(interaction.compiled().metadata, [&](const auto& metadata) {
      return metadata.role == MetadataRole::topic && !metadata_matches(metadata, {}, topic);
    });
  });
  return found;
}

Claims::Claims(std::string topic, const std::vector<Pact>& pacts, const std::string& type_at)
    : topic_(std::move(topic)) {
  if (!type_at.empty()) json::at_place("type_at", [&] { read_type_place(type_at); });
  for (const Pact& pact : pacts) {
    Consumer consumer{pact};
    for (const Interaction& interaction : interactions_on(topic_, pact)) {
      const Candidate& added = consumer.candidates.emplace_back(candidate_for(interaction));
      if (added.field != nullptr || added.metadata != nullptr) consumer.reads_by_type = true;
    }
    if (!consumer.candidates.empty()) consumers_.push_back(std::move(consumer));
  }
  if (consumers_.empty()) {
    refuse("none of the {} pacts has an interaction for topic {}, so nothing would be checked",
           pacts.size(), json::quote(topic_));
  }
  if (!type_at.empty() && std::ranges::none_of(consumers_, &Consumer::reads_by_type))
    refuse("type_at: no interaction has {}", json::quote(type_at));
}

void Claims::read_type_place(const std::string& type_at) {
  constexpr std::string_view prefix = "metadata.";
  if (type_at.starts_with(prefix)) metadata_ = type_at.substr(prefix.size());
  if (type_at.starts_with('$')) field_ = parse_path(type_at);
  const bool has_wildcard = std::ranges::any_of(
      field_, [](const PathStep& step) { return step.type != PathStep::exact; });
  if (has_wildcard || (field_.empty() && metadata_.empty()))
    refuse("expected one field such as $.type, or metadata.NAME, found {}", json::quote(type_at));
}

Claims::Candidate Claims::candidate_for(const Interaction& interaction) const {
  Candidate candidate{interaction};
  const Interaction::Compiled& compiled = interaction.compiled();
  for (const ExpectedMetadata& metadata : compiled.metadata) {
    if (!metadata_.empty() && metadata.name == metadata_) candidate.metadata = &metadata;
  }
  if (field_.empty() || compiled.form != PayloadForm::json) return candidate;
  candidate.field = &compiled.payload_plan->root();
  for (const PathStep& step : field_) {
    if (candidate.field != nullptr) candidate.field = field_of(*candidate.field, step.name);
  }
  return candidate;
}

Claims::Found Claims::of(const Message& record) const {
  if (field_.empty()) {
    const auto header =
        std::ranges::find(record.headers.rbegin(), record.headers.rend(), metadata_, &Header::key);
    if (metadata_.empty() || header == record.headers.rend() || !header->value)
      return with_type(record, nullptr);
    const Value type = string_value(*header->value);
    return with_type(record, &type);
  }
  const Document payload(record.value ? unframed(*record.value) : std::string_view("null"));
  const Value* type = payload.error().empty() ? &payload.root() : nullptr;
  for (const PathStep& step : field_) {
    type = type != nullptr && type->kind == Kind::object ? type->find(step.name) : nullptr;
  }
  return with_type(record, type);
}

Claims::Found Claims::with_type(const Message& record, const Value* type) const {
  const auto takes = [&](const Candidate& candidate) {
    if (candidate.metadata != nullptr) return metadata_matches(*candidate.metadata, record, topic_);
    if (candidate.field == nullptr) return type == nullptr;
    return type != nullptr &&
           Checker(nullptr, type->text.size()).value(*candidate.field, *type, {.key = "$"});
  };
  Found found;
  for (const Consumer& consumer : consumers_) {
    Claim claim{&consumer.pact};
    for (const Candidate& candidate : consumer.candidates) {
      if (!consumer.reads_by_type || takes(candidate))
        claim.interactions.push_back(&candidate.interaction);
    }
    if (!claim.interactions.empty()) found.claims.push_back(std::move(claim));
  }
  if (type != nullptr) found.type = shown(*type);
  return found;
}

}  // namespace mini_broker::pact
