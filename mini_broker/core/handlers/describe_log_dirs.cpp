#include "protocol/messages/describe_log_dirs.hpp"

#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeLogDirsRequest;
using protocol::DescribeLogDirsResponse;

DescribeLogDirsResponse::Partition replica_size(const Partition& partition,
                                                const Replica& replica) {
  std::int64_t size = 0;
  for (const StoredBatch& batch : partition.log.from(0)) {
    if (batch.last < replica.end) size += static_cast<std::int64_t>(batch.bytes.size());
  }
  return {.partition_index = partition.id.partition, .partition_size = size};
}

// Each node has one folder, which is only a name.
DescribeLogDirsResponse describe_log_dirs(Broker& broker, const Call& call,
                                          const DescribeLogDirsRequest& request) {
  if (!may(call, AclOperation::describe, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  std::set<const Partition*> wanted;
  if (request.topics) {
    for (const auto& topic : *request.topics) {
      for (const int index : topic.partitions)
        wanted.insert(broker.topics.find(TopicPartition{topic.topic, index}));
    }
  }
  DescribeLogDirsResponse::LogDir folder{.log_dir =
                                             fmt::format("/mini-broker/node-{}", call.origin.node)};
  broker.topics.each_partition([&](const Partition& partition) {
    const Replica* replica = partition.replica_on(call.origin.node);
    if (replica == nullptr || (request.topics && !wanted.contains(&partition))) return;
    if (folder.topics.empty() || folder.topics.back().name != partition.id.topic) {
      folder.topics.push_back({partition.id.topic});
    }
    folder.topics.back().partitions.push_back(replica_size(partition, *replica));
  });
  return {.results = {std::move(folder)}};
}

}  // namespace

Api describe_log_dirs_api() { return api_of<DescribeLogDirsRequest, describe_log_dirs>(); }

}  // namespace mini_broker
