#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/pact/builder.hpp>
#include <mini_broker/pact/interaction.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/contracts/matching/plan.hpp"

namespace mini_broker::pact {

// Our own part of a pact's metadata, and the fields in it that are not extensions.
constexpr const char* own_metadata = "miniBroker";
constexpr const char* version_field = "consumerVersion";
constexpr const char* strict_field = "strict";
// An extension.
constexpr const char* tolerates_field = "tolerates";
constexpr const char* snapshot_param = "miniBrokerSnapshot";

constexpr const char* message_interaction_type = "Asynchronous/Messages";
constexpr const char* key_metadata = "kafka_messageKey";
constexpr const char* topic_metadata = "kafka_topic";

enum class PayloadForm { any, none, json, text };

// Which part of a record a piece of metadata is checked against, if no header has its name.
enum class MetadataRole { header, content_type, key, topic };

struct ExpectedMetadata {
  std::string name;
  MetadataRole role = MetadataRole::header;
  const Node* node = nullptr;
};

struct Interaction::Compiled {
  std::shared_ptr<const json::Json> pact;
  std::string description;
  std::vector<State> states;
  std::string id;
  // The id that a Pact Broker gave it, or "".
  std::string broker_id;
  bool pending = false;
  std::string topic;
  Message example;

  PayloadForm form = PayloadForm::any;
  // Its type is the registry's.
  bool framed = false;
  std::optional<Document> json_example;
  Value text_example;
  RuleTree payload_rules;
  std::optional<Plan> payload_plan;

  std::optional<Document> metadata_example;
  RuleTree metadata_rules;
  std::optional<Plan> metadata_plan;
  std::vector<ExpectedMetadata> metadata;
};

// Reads an interaction that stands in `pact`. Throws UsageError, which names the place.
std::shared_ptr<const Interaction::Compiled> compile(std::shared_ptr<const json::Json> pact,
                                                     const json::Input& input,
                                                     Specification specification, bool strict);

// Whether a pact has interactions, and none of them is a message.
bool has_only_other_interactions(const json::Input& pact);
Tolerance read_tolerance(const json::Input& input);

bool metadata_matches(const ExpectedMetadata& expected, const Message& message,
                      std::string_view topic);

// 16 hex digits.
std::string short_hash(std::string_view text);

}  // namespace mini_broker::pact
