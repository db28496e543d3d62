#include "protocol/messages/delete_records.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

using protocol::DeleteRecordsRequest;
using protocol::DeleteRecordsResponse;

ErrorCode delete_before(Broker& broker, const Call& call, Partition& partition,
                        std::int64_t offset) {
  if (const ErrorCode error = partition.check_access(call.origin.node, -1);
      error != ErrorCode::none)
    return error;
  if (!partition.policy->deletes) return ErrorCode::policy_violation;
  const std::int64_t start = offset == -1 ? partition.high_watermark : offset;
  if (start < 0 || start > partition.high_watermark) return ErrorCode::offset_out_of_range;
  trim_log(broker, partition, start, call.event({}, Reason::deleted_by_client));
  return ErrorCode::none;
}

DeleteRecordsResponse delete_records(Broker& broker, const Call& call,
                                     const DeleteRecordsRequest& request) {
  DeleteRecordsResponse reply;
  for (const auto& topic : request.topics) {
    auto& answers = reply.topics.emplace_back(DeleteRecordsResponse::Topic{topic.name}).partitions;
    for (const auto& wanted : topic.partitions) {
      const TopicPartition id{topic.name, wanted.partition_index};
      Partition* partition = broker.topics.find(id);
      ErrorCode error = call.injected_error(id);
      if (error == ErrorCode::none)
        error = authorize(call, AclOperation::remove, on_topic(topic.name));
      if (error == ErrorCode::none) {
        error = partition == nullptr ? ErrorCode::unknown_topic_or_partition
                                     : delete_before(broker, call, *partition, wanted.offset);
      }
      answers.push_back(
          {id.partition, error == ErrorCode::none ? partition->log.start() : -1, error});
    }
  }
  return reply;
}

}  // namespace

Api delete_records_api() {
  return api_of<DeleteRecordsRequest, delete_records>().failing_by_topic();
}

}  // namespace mini_broker
