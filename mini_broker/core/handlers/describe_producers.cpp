#include "protocol/messages/describe_producers.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeProducersRequest;
using protocol::DescribeProducersResponse;

DescribeProducersResponse::Partition producers_on(const Call& call, const std::string& topic,
                                                  int index) {
  if (const ErrorCode error = call.injected_error({topic, index}); error != ErrorCode::none)
    return {index, error};
  const auto [partition, missing] = locate_for(call, AclOperation::read, topic, {}, false, index);
  if (partition == nullptr) return {index, missing};
  DescribeProducersResponse::Partition answer{index,
                                              partition->check_access(call.origin.node, -1, true)};
  if (answer.error_code != ErrorCode::none) return answer;
  for (const auto& [id, state] : partition->producers.all()) {
    answer.active_producers.push_back(
        {id, state.epoch, state.recent.empty() ? -1 : state.recent.back().last_sequence,
         state.last_timestamp, state.coordinator_epoch, state.open_since.value_or(-1)});
  }
  return answer;
}

DescribeProducersResponse describe_producers(Broker& /*broker*/, const Call& call,
                                             const DescribeProducersRequest& request) {
  DescribeProducersResponse reply;
  Mentions mentions;
  for (const auto& topic : request.topics) {
    auto& answers =
        reply.topics.emplace_back(DescribeProducersResponse::Topic{topic.name}).partitions;
    for (const int index : topic.partition_indexes) {
      mentions.count({}, topic.name, index);
      answers.push_back(producers_on(call, topic.name, index));
    }
  }
  return reply;
}

}  // namespace

Api describe_producers_api() {
  return api_of<DescribeProducersRequest, describe_producers>().failing_by_topic();
}

}  // namespace mini_broker
