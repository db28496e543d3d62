#include "protocol/messages/offset_fetch.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetFetchRequest;
using protocol::OffsetFetchResponse;
using WantedOffsets = std::optional<std::vector<OffsetFetchRequest::Topic>>;

OffsetFetchResponse::Partition offset_entry(const Group* group, const TopicPartition& partition,
                                            bool require_stable) {
  OffsetFetchResponse::Partition none{.partition_index = partition.partition,
                                      .committed_offset = -1};
  if (group == nullptr) return none;
  if (require_stable && group->offsets.is_staged(partition)) {
    none.error_code = ErrorCode::unstable_offset_commit;
    return none;
  }
  const CommittedOffset* committed = group->offsets.find(partition);
  if (committed == nullptr) return none;
  return {partition.partition, committed->offset, committed->leader_epoch, committed->metadata};
}

std::vector<OffsetFetchResponse::Topic> all_offsets(const Call& call, const Group* group,
                                                    bool require_stable) {
  std::vector<OffsetFetchResponse::Topic> topics;
  if (group == nullptr) return topics;
  for (const auto& [partition, committed] : group->offsets.all()) {
    if (!has_permission(call, AclOperation::describe, on_topic(partition.topic))) continue;
    if (topics.empty() || topics.back().name != partition.topic) {
      topics.push_back({partition.topic, call.broker.topics.require(partition.topic).id});
    }
    topics.back().partitions.push_back(offset_entry(group, partition, require_stable));
  }
  return topics;
}

std::vector<OffsetFetchResponse::Topic> offsets_of(Broker& broker, const Call& call,
                                                   const std::string& group_id,
                                                   const WantedOffsets& wanted, bool require_stable,
                                                   Mentions& mentions) {
  mentions.count(group_id);
  const Group* group = broker.groups.find(group_id);
  if (group != nullptr && group->protocol->shares_partitions()) group = nullptr;
  if (!wanted) return all_offsets(call, group, require_stable);
  std::vector<OffsetFetchResponse::Topic> topics;
  for (const auto& topic : *wanted) {
    auto& answers =
        topics.emplace_back(OffsetFetchResponse::Topic{topic.name, topic.topic_id}).partitions;
    for (const int index : topic.partition_indexes) {
      const Located found = locate_for(call, AclOperation::describe, topic.name, topic.topic_id,
                                       call.version() >= 10, index);
      const ErrorCode denied = call.injected_error(
          found.partition != nullptr ? found.partition->id : TopicPartition{topic.name, index});
      if (denied != ErrorCode::none) {
        answers.emplace_back(offset_entry(nullptr, {"", index}, false)).error_code = denied;
        continue;
      }
      const bool known = found.partition != nullptr;
      if (known) mentions.count(group_id, found.partition->id.topic, index);
      auto& answer = answers.emplace_back(
          offset_entry(known ? group : nullptr, {known ? found.partition->id.topic : "", index},
                       require_stable));
      if (found.error != ErrorCode::unknown_topic_or_partition && !known)
        answer.error_code = found.error;
      if (known && answer.error_code == ErrorCode::none) {
        note_offset_fetch(call, *found.partition, group_id, answer.committed_offset >= 0);
      }
    }
  }
  return topics;
}

OffsetFetchResponse offset_fetch(Broker& broker, const Call& call,
                                 const OffsetFetchRequest& request) {
  Mentions mentions;
  if (call.version() < 8) {
    ErrorCode error = call.injected_group_error(request.group_id);
    if (error == ErrorCode::none)
      error = authorize(call, AclOperation::describe, on_group(request.group_id));
    if (error == ErrorCode::none)
      error = broker.groups.check_coordinator(request.group_id, call.origin.node);
    if (error != ErrorCode::none) {
      // Only v1 has no field for the group's error.
      return call.version() < 2 ? error_response(request, error)
                                : OffsetFetchResponse{.error_code = error};
    }
    return {.topics = offsets_of(broker, call, request.group_id, request.topics,
                                 request.require_stable, mentions)};
  }
  OffsetFetchResponse reply;
  for (const auto& wanted : request.groups) {
    auto& answer = reply.groups.emplace_back(OffsetFetchResponse::Group{wanted.group_id});
    answer.error_code = call.injected_group_error(wanted.group_id);
    if (answer.error_code == ErrorCode::none)
      answer.error_code = authorize(call, AclOperation::describe, on_group(wanted.group_id));
    if (answer.error_code != ErrorCode::none) continue;
    answer.error_code = broker.groups.check_coordinator(wanted.group_id, call.origin.node);
    const auto* consumer = ConsumerProtocol::of(broker.groups.find(wanted.group_id));
    if (answer.error_code == ErrorCode::none && consumer != nullptr) {
      answer.error_code = consumer->check_offset_fetch(wanted.member_id, wanted.member_epoch);
    }
    if (answer.error_code == ErrorCode::none) {
      answer.topics = offsets_of(broker, call, wanted.group_id, wanted.topics,
                                 request.require_stable, mentions);
    }
  }
  return reply;
}

class OffsetFetchCall final : public Exchange<OffsetFetchRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    response = offset_fetch(broker, *this, request);
    const auto later = time_to_wake(*this);
    if (!later) return send_reply();
    park(later, [this](Wake) { send_reply(); });
  }
};

}  // namespace

Api offset_fetch_api() { return api_of<OffsetFetchCall>().failing_by_topic().failing_by_group(); }

}  // namespace mini_broker
