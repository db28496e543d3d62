#include "protocol/messages/offset_fetch.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetFetchRequest;
using protocol::OffsetFetchResponse;
using WantedOffsets = std::optional<std::vector<OffsetFetchRequest::Topic>>;

OffsetFetchResponse::Partition offset_entry(int index, const CommittedOffset* committed) {
  if (committed == nullptr) return {.partition_index = index, .committed_offset = -1};
  return {index, committed->offset, committed->leader_epoch, committed->metadata};
}

std::vector<OffsetFetchResponse::Topic> all_offsets(Broker& broker, const Group* group) {
  std::vector<OffsetFetchResponse::Topic> topics;
  if (group == nullptr) return topics;
  for (const auto& [partition, committed] : group->offsets.all()) {
    if (topics.empty() || topics.back().name != partition.topic) {
      topics.push_back({partition.topic, broker.topics.require(partition.topic).id});
    }
    topics.back().partitions.push_back(offset_entry(partition.partition, &committed));
  }
  return topics;
}

// A consumer asks this just before it fetches, which tells us for which group it reads.
void note_offset_fetch(const Call& call, Partition& partition, const std::string& group_id,
                       bool has_offset) {
  Reader* known = find_reader(partition, call.origin.client);
  // A consumer that only looks at its commits, or a lag monitor of that name, changes nothing.
  if (known != nullptr && known->fetching && call.broker.groups.find(group_id) != nullptr &&
      call.broker.groups.find(group_id)->state() != GroupState::empty) {
    return;
  }
  Reader& reader =
      claim_partition(call.broker, partition, call.origin.client, group_id, call.origin.connection);
  reader.adrift = has_offset ? std::nullopt : std::optional(Reader::Adrift{});
}

std::vector<OffsetFetchResponse::Topic> offsets_of(Broker& broker, const Call& call,
                                                   const std::string& group_id,
                                                   const WantedOffsets& wanted) {
  const Group* group = broker.groups.find(group_id);
  if (!wanted) return all_offsets(broker, group);
  std::vector<OffsetFetchResponse::Topic> topics;
  for (const auto& topic : *wanted) {
    auto& answers =
        topics.emplace_back(OffsetFetchResponse::Topic{topic.name, topic.topic_id}).partitions;
    for (const int index : topic.partition_indexes) {
      const Located found =
          broker.topics.locate(topic.name, topic.topic_id, call.version() >= 10, index);
      const CommittedOffset* committed = group != nullptr && found.partition != nullptr
                                             ? group->offsets.find(found.partition->id)
                                             : nullptr;
      answers.push_back(offset_entry(index, committed));
      if (found.error == ErrorCode::unknown_topic_id) answers.back().error_code = found.error;
      if (found.partition != nullptr)
        note_offset_fetch(call, *found.partition, group_id, committed != nullptr);
    }
  }
  return topics;
}

OffsetFetchResponse offset_fetch(Broker& broker, const Call& call,
                                 const OffsetFetchRequest& request) {
  if (call.version() < 8) {
    const ErrorCode error = broker.groups.check_coordinator(request.group_id, call.origin.node);
    if (error != ErrorCode::none) return error_response(request, error);
    return {.topics = offsets_of(broker, call, request.group_id, request.topics)};
  }
  OffsetFetchResponse reply;
  for (const auto& wanted : request.groups) {
    auto& answer = reply.groups.emplace_back(OffsetFetchResponse::Group{wanted.group_id});
    answer.error_code = broker.groups.check_coordinator(wanted.group_id, call.origin.node);
    if (answer.error_code == ErrorCode::none) {
      answer.topics = offsets_of(broker, call, wanted.group_id, wanted.topics);
    }
  }
  return reply;
}

}  // namespace

Api offset_fetch_api() { return api_of<OffsetFetchRequest, offset_fetch>(); }

}  // namespace mini_broker
