#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <mini_broker/json.hpp>

#include "mini_broker/contracts/matching/checker.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"
#include "mini_broker/contracts/matching/rule_check.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"

namespace mini_broker::pact {
namespace {

bool payload_fits(const Interaction::Compiled& expected, const Message& message, Checker& checker) {
  const Place root{.key = "$"};
  const std::string_view payload = message.value ? *message.value : std::string_view();
  if (expected.form == PayloadForm::any) return true;
  if (expected.form == PayloadForm::none) {
    return payload.empty() || checker.fail(root, [&] {
      return Sides{"no payload", shown(string_value(payload))};
    });
  }
  const Node& node = expected.payload_plan->root();
  if (payload.empty()) {
    return checker.fail(root, [&] {
      return Sides{kind_like(*node.example), message.value ? "an empty payload" : "a tombstone"};
    });
  }
  if (expected.form == PayloadForm::text) return checker.text(node, payload, root);
  const Document actual(expected.framed ? unframed(payload) : payload);
  if (actual.error().empty()) return checker.value(node, actual.root(), root);
  return checker.fail(root, [&] {
    return Sides{"JSON", fmt::format("{} ({})", shown(string_value(payload)), actual.error())};
  });
}

// Kafka carries bytes, which are JSON if the example is not a string.
bool bytes_fit(const Node& node, const std::optional<std::string>& bytes, const Place& place,
               Checker& checker) {
  if (!bytes) return checker.value(node, Value{}, place);
  if (node.example->kind != Kind::string) {
    const Document parsed(*bytes);
    if (parsed.error().empty()) return checker.value(node, parsed.root(), place);
  }
  return checker.value(node, string_value(*bytes), place);
}

bool metadata_fits(const ExpectedMetadata& expected, const Message& message, std::string_view topic,
                   Checker& checker) {
  const Place root{.key = "metadata"};
  const Place place{&root, expected.name};
  const Node& node = *expected.node;
  // Of a repeated header, Kafka's clients give the last.
  const auto header = std::ranges::find(message.headers.rbegin(), message.headers.rend(),
                                        expected.name, &Header::key);
  const bool is_type = expected.role == MetadataRole::content_type;
  if (header != message.headers.rend()) {
    const bool same_type = is_type && node.list == nullptr && header->value &&
                           base_media_type(*header->value) == base_media_type(node.example->text);
    return same_type || bytes_fit(node, header->value, place, checker);
  }
  // Records seldom state their type, and the payload's check shows whether it is right.
  if (is_type) return true;
  if (expected.role == MetadataRole::key) return bytes_fit(node, message.key, place, checker);
  const bool is_topic = expected.role == MetadataRole::topic;
  if (is_topic && !topic.empty()) return checker.value(node, string_value(topic), place);
  return checker.fail(place, [&] {
    return Sides{shown(*node.example), is_topic ? "no topic" : "no such header"};
  });
}

bool message_fits(const Interaction::Compiled& expected, const Message& message,
                  const CheckOptions& options, std::vector<Mismatch>* mismatches) {
  Checker checker(mismatches, message.value ? message.value->size() : 0);
  return checker.all(std::array{Part::metadata, Part::payload}, [&](Part part) {
    if (options.part != Part::all && options.part != part) return true;
    if (part == Part::payload) return payload_fits(expected, message, checker);
    return checker.all(expected.metadata, [&](const ExpectedMetadata& metadata) {
      return metadata_fits(metadata, message, options.topic, checker);
    });
  });
}

}  // namespace

bool metadata_matches(const ExpectedMetadata& expected, const Message& message,
                      std::string_view topic) {
  Checker checker(nullptr, 0);
  return metadata_fits(expected, message, topic, checker);
}

std::optional<Snapshot> State::snapshot() const {
  const auto found = params.find(snapshot_param);
  if (found == params.end()) return {};
  return json::at_place(snapshot_param, [&] { return snapshot_from_json(found->second); });
}

std::string to_string(const Mismatch& mismatch) {
  return fmt::format("{}: expected {}, but got {}", mismatch.path, mismatch.expected,
                     mismatch.actual);
}

Interaction::Interaction(std::shared_ptr<const Compiled> compiled)
    : compiled_(std::move(compiled)) {}

const std::string& Interaction::description() const { return compiled_->description; }
const std::vector<State>& Interaction::states() const { return compiled_->states; }
const std::string& Interaction::id() const { return compiled_->id; }
bool Interaction::pending() const { return compiled_->pending; }
const std::string& Interaction::topic() const { return compiled_->topic; }
const Message& Interaction::example() const { return compiled_->example; }

std::vector<std::string> Interaction::required_metadata() const {
  std::vector<std::string> names;
  for (const ExpectedMetadata& metadata : compiled_->metadata) {
    if (metadata.role != MetadataRole::content_type) names.push_back(metadata.name);
  }
  return names;
}

bool Interaction::matches(const Message& message, const CheckOptions& options) const {
  return message_fits(*compiled_, message, options, nullptr);
}

std::vector<Mismatch> Interaction::check(const Message& message,
                                         const CheckOptions& options) const {
  std::vector<Mismatch> mismatches;
  message_fits(*compiled_, message, options, &mismatches);
  return mismatches;
}

}  // namespace mini_broker::pact
