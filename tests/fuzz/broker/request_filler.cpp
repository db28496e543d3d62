#include "tests/fuzz/broker/request_filler.hpp"

#include <bit>

#include "protocol/consumer_protocol.hpp"
#include "tests/fuzz/broker/scene.hpp"

namespace mini_broker::fuzz {

using protocol::ApiKey;
using protocol::Subject;

RequestFiller::RequestFiller(Broker& broker, Choices& choices, ApiKey key, std::int16_t version)
    : broker_(broker),
      choices_(choices),
      key_(key),
      version_(version),
      from_{choices.among(client_names)} {}

const Member* RequestFiller::member() const {
  const Group* group = broker_.groups.find(group_);
  return group == nullptr ? nullptr : group->sole_member_of(from_.client);
}

const Partition* RequestFiller::partition() const { return broker_.topics.find(partition_); }

bool RequestFiller::is_null() {
  if (!field_.nullable_in(version_)) return false;
  const bool usually = name_.ends_with("instance_id") || name_.ends_with("regex") ||
                       name_ == "cluster_id" || name_ == "cursor";
  return choices_.one_in(4) != usually;
}

int RequestFiller::count() {
  const bool usually_none = name_ == "assignments" && key_ == ApiKey::create_topics;
  return usually_none && !choices_.one_in(4) ? 0 : choices_.among({1, 1, 1, 1, 2, 2, 0, 3});
}

void RequestFiller::fill(bool& value) { value = choices_.one_in(3); }

void RequestFiller::fill(double& value) {
  value = choices_.one_in(8) ? std::bit_cast<double>(choices_.hostile_number())
                             : choices_.among({1.0, 20.0, 1000.0, 0.5, 0.0});
}

void RequestFiller::fill(protocol::Uuid& value) {
  partition_.topic = choices_.among(topic_names);
  if (const TopicState* topic = broker_.topics.find(partition_.topic)) value = topic->id;
}

std::optional<std::int64_t> RequestFiller::current_number() {
  const bool is_id = name_.find("producer_id") != std::string_view::npos;
  if (is_id || name_.ends_with("producer_epoch")) {
    const auto found = broker_.transactions.all().find(transaction_);
    const ProducerEpoch producer =
        found == broker_.transactions.all().end() ? ProducerEpoch{} : found->second.producer();
    return is_id ? producer.id : producer.epoch;
  }
  if (name_.starts_with("generation_id") || name_ == "member_epoch") {
    if (member() != nullptr) return broker_.groups.find(group_)->generation;
    return name_ == "member_epoch" ? 0 : -1;
  }
  if (name_ == "share_session_epoch") {
    const ShareSession* session =
        broker_.groups.share_sessions.find({from_.node, group_, from_.client + "-id"});
    return session == nullptr ? 0 : session->epoch;
  }
  if (name_.ends_with("leader_epoch") && partition() != nullptr) return partition()->leader_epoch;
  return usual_number();
}

std::optional<std::int64_t> RequestFiller::usual_number() {
  if (name_.ends_with("_epoch") || name_ == "replica_id") return -1;
  if (name_ == "session_id" || name_ == "key_type") return 0;
  if (name_ == "resource_type") return 2;
  if (name_ == "resource_type_filter" || name_ == "pattern_type_filter")
    return choices_.among({1, 2, 3});
  if (name_ == "resource_pattern_type") return choices_.among({3, 4});
  if (name_ == "operation") return 1 + choices_.below(12);
  if (name_ == "permission_type") return choices_.among({3, 2, 1});
  if (name_ == "acks") return -1;
  if (name_.ends_with("timeout_ms")) return 10'000;
  if (name_.ends_with("max_bytes")) return 1 << 20;
  if (name_ == "max_wait_ms") return 500;
  return std::nullopt;
}

std::int64_t RequestFiller::number() {
  if (choices_.one_in(24)) return choices_.hostile_number();
  if (field_.subject == Subject::partition) {
    partition_.partition = choices_.among({0, 1, 0, 2});
    const bool needs_leader = group_.empty() && key_ != ApiKey::add_partitions_to_txn;
    if (needs_leader && partition() != nullptr) from_.node = partition()->leader;
    return partition_.partition;
  }
  if (const auto current = current_number(); current && !choices_.one_in(8)) return *current;
  return choices_.among({1, 0, 2, 3, -1, 1, 0, 4, -2, 7, -3, 32});
}

std::string RequestFiller::subject() {
  if (field_.subject == Subject::topic) return partition_.topic = choices_.among(topic_names);
  if (field_.subject == Subject::group) {
    group_ = choices_.among(group_names);
    from_.node = broker_.groups.coordinator_of(group_);
    if (key_ == ApiKey::add_offsets_to_txn)
      from_.node = broker_.transactions.coordinator_of(transaction_);
    return group_;
  }
  if (field_.subject == Subject::transaction) {
    transaction_ = choices_.among(transaction_names);
    from_.node = broker_.transactions.coordinator_of(transaction_);
    return transaction_;
  }
  const Group* group = broker_.groups.find(group_);
  if (group != nullptr && !group->members().empty() && choices_.one_in(4))
    return choices_.among(group->members()).first;
  if (member() != nullptr) return member()->id;
  return key_ >= ApiKey::consumer_group_heartbeat ? from_.client + "-id" : "";
}

std::string RequestFiller::word() {
  if (field_.subject != Subject::none) return subject();
  if (name_.ends_with("member_id")) return subject();
  if (name_ == "protocol_type") return choices_.one_in(8) ? "connect" : "consumer";
  if (name_.ends_with("instance_id") || name_ == "rack_id") return choices_.among(client_names);
  if (name_ == "subscribed_topic_names") return choices_.among(topic_names);
  if (name_ == "server_assignor") return choices_.among({"uniform", "range"});
  if (name_ == "mechanism") return choices_.among({"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"});
  if (name_.starts_with("principal")) return choices_.among({"User:ANONYMOUS", "User:*", "User:a"});
  if (name_.starts_with("host")) return choices_.among({"*", "127.0.0.1"});
  if (name_.starts_with("resource_name")) return choices_.among({"orders", "o", "*", "", "1"});
  if (name_ == "entity_type") return choices_.among({"client-id", "user", "ip"});
  if (name_ == "entity_name" || name_ == "match") return choices_.among(client_names);
  if (key_ == ApiKey::alter_client_quotas)
    return choices_.among({"producer_byte_rate", "consumer_byte_rate", "request_percentage"});
  if (name_ == "value") return setting_value_;
  if (key_ == ApiKey::join_group || key_ == ApiKey::sync_group)
    return choices_.among({"range", "range", "cooperative-sticky"});
  if (name_ == "name" || name_ == "configuration_keys") {
    const auto [name, value] = *any_settings(!partition_.topic.empty(), choices_).begin();
    setting_value_ = value;
    return name;
  }
  return choices_.among(
      {"", "1", "2", "g", "t", "o.*", "Stable", "Ongoing", "classic", "librdkafka"});
}

void RequestFiller::fill(std::string& value) {
  value = choices_.one_in(32) ? choices_.bytes(24) : word();
}

protocol::Bytes RequestFiller::records() {
  protocol::BatchHeader header;
  if (const auto found = broker_.transactions.all().find(transaction_);
      found != broker_.transactions.all().end()) {
    header.transactional = true;
    header.producer_id = found->second.producer().id;
    header.producer_epoch = found->second.producer().epoch;
  } else if (choices_.one_in(2)) {
    header.producer_id = choices_.below(3);
    header.producer_epoch = static_cast<std::int16_t>(choices_.below(2));
  }
  if (header.producer_id >= 0) {
    const auto* state =
        partition() == nullptr ? nullptr : partition()->producers.find(header.producer_id);
    const bool goes_on = state != nullptr && !state->recent.empty() && !choices_.one_in(4);
    header.base_sequence =
        goes_on ? static_cast<std::int32_t>(std::int64_t{state->recent.back().last_sequence} + 1)
                : 0;
  }
  return any_batch(header, choices_);
}

void RequestFiller::fill(protocol::Bytes& value) {
  const Partitions some{{choices_.among(topic_names), {choices_.below(3)}}};
  if (choices_.one_in(16) || name_ == "auth_bytes") {
    value = protocol::Bytes(choices_.bytes(80));
  } else if (name_ == "records") {
    value = records();
  } else if (name_ == "assignment") {
    value = protocol::write_assignment({.partitions = some});
  } else {
    value = protocol::write_subscription({.version = static_cast<std::int16_t>(choices_.below(4)),
                                          .topics = {"orders", some.begin()->first},
                                          .owned = choices_.one_in(2) ? some : Partitions{}});
  }
}

}  // namespace mini_broker::fuzz
