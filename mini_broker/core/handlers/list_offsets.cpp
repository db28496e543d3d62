#include "protocol/messages/list_offsets.hpp"

#include <map>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::ListOffsetsRequest;
using protocol::ListOffsetsResponse;

// What a negative timestamp asks for.
enum OffsetQuery : std::int8_t {
  latest_offset = -1,
  earliest_offset = -2,
  newest_timestamp = -3,
  earliest_local = -4,
  latest_tiered = -5,
  earliest_pending_upload = -6,
};

bool is_known_query(std::int64_t timestamp, int version) {
  constexpr int first_versions[] = {1, 1, 7, 8, 9, 11};
  return timestamp >= 0 ||
         (timestamp >= earliest_pending_upload && version >= first_versions[-timestamp - 1]);
}

std::optional<TimedOffset> look_up_offset(const Partition& partition, std::int64_t timestamp,
                                          bool read_committed) {
  const std::int64_t visible_end = partition.visible_end(read_committed);
  switch (timestamp) {
    case latest_offset:
      return TimedOffset{visible_end};
    case earliest_offset:
    case earliest_local:
      return TimedOffset{partition.log.start()};
    case newest_timestamp:
      return partition.log.with_max_timestamp(visible_end);
    case latest_tiered:
    case earliest_pending_upload:
      return std::nullopt;
    default:
      return partition.log.first_at_or_after(timestamp, visible_end);
  }
}

ErrorCode list_offset(const Call& call, Partition& partition, bool read_committed,
                      const ListOffsetsRequest::Partition& wanted,
                      ListOffsetsResponse::Partition& answer) {
  ErrorCode error = call.injected_error(partition.id);
  if (error == ErrorCode::none)
    error = partition.check_access(call.origin.node, wanted.current_leader_epoch);
  if (error != ErrorCode::none) return error;

  const auto found = look_up_offset(partition, wanted.timestamp, read_committed);
  // A new leader must not name an end that is below one that its predecessor named (KIP-207).
  const bool behind = partition.high_watermark < partition.log.end() &&
                      partition.log.epoch_at(partition.high_watermark) < partition.leader_epoch;
  if (behind && (wanted.timestamp == latest_offset || (wanted.timestamp >= 0 && !found))) {
    return call.version() >= 5 ? ErrorCode::offset_not_available : ErrorCode::leader_not_available;
  }
  if (!found) return ErrorCode::none;
  answer.offset = found->offset;
  answer.timestamp = found->timestamp;
  answer.leader_epoch = wanted.timestamp == latest_offset ? partition.leader_epoch
                                                          : partition.log.epoch_at(found->offset);
  if (Reader* reader = find_reader(partition, call.origin.client);
      reader != nullptr && reader->reset) {
    if (wanted.timestamp == latest_offset) reader->reset->told_latest = found->offset;
    if (wanted.timestamp == earliest_offset) reader->reset->told_earliest = found->offset;
  }
  return ErrorCode::none;
}

ListOffsetsResponse list_offsets(Broker& /*broker*/, const Call& call,
                                 const ListOffsetsRequest& request) {
  std::map<std::pair<std::string_view, int>, int> mentions;
  for (const auto& topic : request.topics) {
    for (const auto& wanted : topic.partitions) ++mentions[{topic.name, wanted.partition_index}];
  }
  ListOffsetsResponse reply;
  for (const auto& topic : request.topics) {
    auto& answers = reply.topics.emplace_back(ListOffsetsResponse::Topic{topic.name}).partitions;
    for (const auto& wanted : topic.partitions) {
      const int count = std::exchange(mentions.at({topic.name, wanted.partition_index}), 0);
      if (count == 0) continue;
      auto& answer = answers.emplace_back(ListOffsetsResponse::Partition{wanted.partition_index});
      const Located found =
          locate_for(call, AclOperation::describe, topic.name, {}, false, wanted.partition_index);
      if (found.error == ErrorCode::topic_authorization_failed) {
        answer.error_code = found.error;
      } else if (count > 1) {
        answer.error_code = ErrorCode::invalid_request;
      } else if (!is_known_query(wanted.timestamp, call.version())) {
        answer.error_code = ErrorCode::unsupported_version;
      } else {
        answer.error_code =
            found.partition == nullptr
                ? found.error
                : list_offset(call, *found.partition, request.isolation_level != 0, wanted, answer);
      }
    }
  }
  return reply;
}

}  // namespace

Api list_offsets_api() { return api_of<ListOffsetsRequest, list_offsets>(true); }

}  // namespace mini_broker
