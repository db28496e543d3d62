// The reply to each request when it fails as a whole. Each fills the fields of every version, and
// the writer leaves out those that the client's version lacks.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/messages.hpp"

namespace mini_broker::protocol {
namespace {

// Sizes `answers` like `asked`, and calls `fill` with each pair.
template <class Asked, class Answer, class Fill>
void answer_each(const std::vector<Asked>& asked, std::vector<Answer>& answers, Fill fill) {
  answers = std::vector<Answer>(asked.size());
  for (size_t i = 0; i < asked.size(); ++i) fill(asked[i], answers[i]);
}

template <class Asked, class Answer, class Fill>
void answer_each(const std::optional<std::vector<Asked>>& asked, std::vector<Answer>& answers,
                 Fill fill) {
  if (asked) answer_each(*asked, answers, fill);
}

// For the commonest shape: topics with a `name`, whose `partitions` have a `partition_index`.
template <class Asked, class Answer>
void fail_partitions(const std::vector<Asked>& asked, std::vector<Answer>& answers,
                     ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& topic, Answer& answer) {
    answer.name = topic.name;
    if constexpr (requires { topic.topic_id; }) answer.topic_id = topic.topic_id;
    answer_each(topic.partitions, answer.partitions, [&](const auto& partition, auto& failed) {
      failed.partition_index = partition.partition_index;
      failed.error_code = error;
    });
  });
}

template <class Asked, class Answer>
void fail_named(const std::vector<Asked>& asked, std::vector<Answer>& answers, ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& topic, Answer& answer) {
    answer.name = topic.name;
    if constexpr (requires { topic.topic_id; }) answer.topic_id = topic.topic_id;
    answer.error_code = error;
  });
}

template <class Answer>
void fail_groups(const std::vector<std::string>& ids, std::vector<Answer>& answers,
                 ErrorCode error) {
  answer_each(ids, answers, [&](const std::string& id, Answer& answer) {
    answer.group_id = id;
    answer.error_code = error;
  });
}

template <class Asked, class Answer>
void fail_resources(const std::vector<Asked>& asked, std::vector<Answer>& answers,
                    ErrorCode error) {
  answer_each(asked, answers, [&](const Asked& resource, Answer& answer) {
    answer.resource_type = resource.resource_type;
    answer.resource_name = resource.resource_name;
    answer.error_code = error;
  });
}

}  // namespace

// A client that asked in too new a version learns from this reply which one to try.
ApiVersionsResponse error_response(const ApiVersionsRequest&, ErrorCode error) {
  ApiVersionsResponse reply{.error_code = error};
  if (error == ErrorCode::unsupported_version) {
    reply.api_keys = {{static_cast<int16_t>(ApiVersionsRequest::key),
                       ApiVersionsRequest::min_version, ApiVersionsRequest::max_version}};
  }
  return reply;
}

MetadataResponse error_response(const MetadataRequest& request, ErrorCode error) {
  MetadataResponse reply{.error_code = error};
  if (request.topics) fail_named(*request.topics, reply.topics, error);
  for (auto& topic : reply.topics) topic.name = topic.name.value_or("");
  return reply;
}

ProduceResponse error_response(const ProduceRequest& request, ErrorCode error) {
  ProduceResponse reply;
  answer_each(request.topic_data, reply.responses, [&](const auto& topic, auto& answer) {
    answer.name = topic.name;
    answer.topic_id = topic.topic_id;
    answer_each(topic.partition_data, answer.partition_responses,
                [&](const auto& partition, auto& failed) {
                  failed.index = partition.index;
                  failed.error_code = error;
                  failed.base_offset = -1;
                });
  });
  return reply;
}

// The top-level code stays clear: clients read it as a fault of the fetch session.
FetchResponse error_response(const FetchRequest& request, ErrorCode error) {
  FetchResponse reply;
  answer_each(request.topics, reply.responses, [&](const auto& topic, auto& answer) {
    answer.topic = topic.topic;
    answer.topic_id = topic.topic_id;
    answer_each(topic.partitions, answer.partitions, [&](const auto& partition, auto& failed) {
      failed.partition_index = partition.partition;
      failed.error_code = error;
      failed.high_watermark = -1;
    });
  });
  return reply;
}

ListOffsetsResponse error_response(const ListOffsetsRequest& request, ErrorCode error) {
  ListOffsetsResponse reply;
  fail_partitions(request.topics, reply.topics, error);
  return reply;
}

OffsetForLeaderEpochResponse error_response(const OffsetForLeaderEpochRequest& request,
                                            ErrorCode error) {
  OffsetForLeaderEpochResponse reply;
  answer_each(request.topics, reply.topics, [&](const auto& topic, auto& answer) {
    answer.topic = topic.topic;
    answer_each(topic.partitions, answer.partitions, [&](const auto& partition, auto& failed) {
      failed = {.error_code = error, .partition = partition.partition};
    });
  });
  return reply;
}

FindCoordinatorResponse error_response(const FindCoordinatorRequest& request, ErrorCode error) {
  FindCoordinatorResponse reply{.error_code = error, .node_id = -1, .port = -1};
  answer_each(request.coordinator_keys, reply.coordinators, [&](const auto& key, auto& answer) {
    answer.key = key;
    answer.node_id = answer.port = -1;
    answer.error_code = error;
  });
  return reply;
}

JoinGroupResponse error_response(const JoinGroupRequest&, ErrorCode error) {
  return {.error_code = error, .protocol_name = std::nullopt};
}

OffsetCommitResponse error_response(const OffsetCommitRequest& request, ErrorCode error) {
  OffsetCommitResponse reply;
  fail_partitions(request.topics, reply.topics, error);
  return reply;
}

// v1 has only the partitions' codes, v2 to v7 a top-level one, and later versions one per group.
OffsetFetchResponse error_response(const OffsetFetchRequest& request, ErrorCode error) {
  OffsetFetchResponse reply{.error_code = error};
  answer_each(request.topics, reply.topics, [&](const auto& topic, auto& answer) {
    answer.name = topic.name;
    answer_each(topic.partition_indexes, answer.partitions, [&](int32_t index, auto& failed) {
      failed.partition_index = index;
      failed.committed_offset = -1;
      failed.error_code = error;
    });
  });
  answer_each(request.groups, reply.groups, [&](const auto& group, auto& answer) {
    answer.group_id = group.group_id;
    answer.error_code = error;
  });
  return reply;
}

InitProducerIdResponse error_response(const InitProducerIdRequest&, ErrorCode error) {
  return {.error_code = error, .producer_epoch = -1};
}

CreateTopicsResponse error_response(const CreateTopicsRequest& request, ErrorCode error) {
  CreateTopicsResponse reply;
  fail_named(request.topics, reply.topics, error);
  return reply;
}

DescribeGroupsResponse error_response(const DescribeGroupsRequest& request, ErrorCode error) {
  DescribeGroupsResponse reply;
  fail_groups(request.groups, reply.groups, error);
  return reply;
}

AlterPartitionReassignmentsResponse error_response(
    const AlterPartitionReassignmentsRequest& request, ErrorCode error) {
  AlterPartitionReassignmentsResponse reply{.error_code = error};
  fail_partitions(request.topics, reply.responses, error);
  return reply;
}

ListPartitionReassignmentsResponse error_response(const ListPartitionReassignmentsRequest& request,
                                                  ErrorCode error) {
  ListPartitionReassignmentsResponse reply{.error_code = error};
  answer_each(request.topics, reply.topics, [](const auto& topic, auto& answer) {
    answer.name = topic.name;
    answer_each(topic.partition_indexes, answer.partitions,
                [](int32_t index, auto& partition) { partition.partition_index = index; });
  });
  return reply;
}

ElectLeadersResponse error_response(const ElectLeadersRequest& request, ErrorCode error) {
  ElectLeadersResponse reply{.error_code = error};
  answer_each(request.topic_partitions, reply.replica_election_results,
              [&](const auto& topic, auto& answer) {
                answer.topic = topic.topic;
                answer_each(topic.partitions, answer.partition_result,
                            [&](int32_t index, auto& failed) {
                              failed.partition_id = index;
                              failed.error_code = error;
                            });
              });
  return reply;
}

ConsumerGroupDescribeResponse error_response(const ConsumerGroupDescribeRequest& request,
                                             ErrorCode error) {
  ConsumerGroupDescribeResponse reply;
  fail_groups(request.group_ids, reply.groups, error);
  return reply;
}

AddPartitionsToTxnResponse error_response(const AddPartitionsToTxnRequest& request,
                                          ErrorCode error) {
  AddPartitionsToTxnResponse reply{.error_code = error};
  answer_each(request.v3_and_below_topics, reply.results_by_topic_v3_and_below,
              [&](const auto& topic, auto& answer) {
                answer.name = topic.name;
                answer_each(topic.partitions, answer.results_by_partition,
                            [&](int32_t index, auto& failed) {
                              failed = {index, error};
                            });
              });
  return reply;
}

TxnOffsetCommitResponse error_response(const TxnOffsetCommitRequest& request, ErrorCode error) {
  TxnOffsetCommitResponse reply;
  fail_partitions(request.topics, reply.topics, error);
  return reply;
}

DescribeProducersResponse error_response(const DescribeProducersRequest& request, ErrorCode error) {
  DescribeProducersResponse reply;
  answer_each(request.topics, reply.topics, [&](const auto& topic, auto& answer) {
    answer.name = topic.name;
    answer_each(topic.partition_indexes, answer.partitions, [&](int32_t index, auto& failed) {
      failed.partition_index = index;
      failed.error_code = error;
    });
  });
  return reply;
}

DescribeTransactionsResponse error_response(const DescribeTransactionsRequest& request,
                                            ErrorCode error) {
  DescribeTransactionsResponse reply;
  answer_each(request.transactional_ids, reply.transaction_states,
              [&](const auto& id, auto& answer) {
                answer.transactional_id = id;
                answer.error_code = error;
              });
  return reply;
}

DeleteTopicsResponse error_response(const DeleteTopicsRequest& request, ErrorCode error) {
  DeleteTopicsResponse reply;
  fail_named(request.topics, reply.responses, error);
  for (const auto& name : request.topic_names) {
    reply.responses.push_back({.name = name, .error_code = error});
  }
  return reply;
}

CreatePartitionsResponse error_response(const CreatePartitionsRequest& request, ErrorCode error) {
  CreatePartitionsResponse reply;
  fail_named(request.topics, reply.results, error);
  return reply;
}

DeleteRecordsResponse error_response(const DeleteRecordsRequest& request, ErrorCode error) {
  DeleteRecordsResponse reply;
  fail_partitions(request.topics, reply.topics, error);
  for (auto& topic : reply.topics) {
    for (auto& partition : topic.partitions) partition.low_watermark = -1;
  }
  return reply;
}

ShareGroupDescribeResponse error_response(const ShareGroupDescribeRequest& request,
                                          ErrorCode error) {
  ShareGroupDescribeResponse reply;
  fail_groups(request.group_ids, reply.groups, error);
  return reply;
}

DescribeShareGroupOffsetsResponse error_response(const DescribeShareGroupOffsetsRequest& request,
                                                 ErrorCode error) {
  DescribeShareGroupOffsetsResponse reply;
  answer_each(request.groups, reply.groups, [&](const auto& group, auto& answer) {
    answer.group_id = group.group_id;
    answer.error_code = error;
  });
  return reply;
}

DeleteGroupsResponse error_response(const DeleteGroupsRequest& request, ErrorCode error) {
  DeleteGroupsResponse reply;
  fail_groups(request.groups_names, reply.results, error);
  return reply;
}

DescribeConfigsResponse error_response(const DescribeConfigsRequest& request, ErrorCode error) {
  DescribeConfigsResponse reply;
  fail_resources(request.resources, reply.results, error);
  return reply;
}

AlterConfigsResponse error_response(const AlterConfigsRequest& request, ErrorCode error) {
  AlterConfigsResponse reply;
  fail_resources(request.resources, reply.responses, error);
  return reply;
}

IncrementalAlterConfigsResponse error_response(const IncrementalAlterConfigsRequest& request,
                                               ErrorCode error) {
  IncrementalAlterConfigsResponse reply;
  fail_resources(request.resources, reply.responses, error);
  return reply;
}

DescribeTopicPartitionsResponse error_response(const DescribeTopicPartitionsRequest& request,
                                               ErrorCode error) {
  DescribeTopicPartitionsResponse reply;
  fail_named(request.topics, reply.topics, error);
  return reply;
}

// The rest have one code, at the top.

SyncGroupResponse error_response(const SyncGroupRequest&, ErrorCode error) {
  return {.error_code = error};
}

HeartbeatResponse error_response(const HeartbeatRequest&, ErrorCode error) {
  return {.error_code = error};
}

LeaveGroupResponse error_response(const LeaveGroupRequest&, ErrorCode error) {
  return {.error_code = error};
}

ListGroupsResponse error_response(const ListGroupsRequest&, ErrorCode error) {
  return {.error_code = error};
}

ConsumerGroupHeartbeatResponse error_response(const ConsumerGroupHeartbeatRequest&,
                                              ErrorCode error) {
  return {.error_code = error};
}

ShareGroupHeartbeatResponse error_response(const ShareGroupHeartbeatRequest&, ErrorCode error) {
  return {.error_code = error};
}

ShareAcknowledgeResponse error_response(const ShareAcknowledgeRequest&, ErrorCode error) {
  return {.error_code = error};
}

ShareFetchResponse error_response(const ShareFetchRequest&, ErrorCode error) {
  return {.error_code = error};
}

AlterShareGroupOffsetsResponse error_response(const AlterShareGroupOffsetsRequest&,
                                              ErrorCode error) {
  return {.error_code = error};
}

DeleteShareGroupOffsetsResponse error_response(const DeleteShareGroupOffsetsRequest&,
                                               ErrorCode error) {
  return {.error_code = error};
}

AddOffsetsToTxnResponse error_response(const AddOffsetsToTxnRequest&, ErrorCode error) {
  return {.error_code = error};
}

EndTxnResponse error_response(const EndTxnRequest&, ErrorCode error) {
  return {.error_code = error};
}

ListTransactionsResponse error_response(const ListTransactionsRequest&, ErrorCode error) {
  return {.error_code = error};
}

OffsetDeleteResponse error_response(const OffsetDeleteRequest&, ErrorCode error) {
  return {.error_code = error};
}

DescribeClusterResponse error_response(const DescribeClusterRequest&, ErrorCode error) {
  return {.error_code = error};
}

CreateAclsResponse error_response(const CreateAclsRequest& request, ErrorCode error) {
  CreateAclsResponse reply;
  reply.results.resize(request.creations.size(), {.error_code = error});
  return reply;
}

DescribeAclsResponse error_response(const DescribeAclsRequest&, ErrorCode error) {
  return {.error_code = error};
}

DeleteAclsResponse error_response(const DeleteAclsRequest& request, ErrorCode error) {
  DeleteAclsResponse reply;
  reply.filter_results.resize(request.filters.size(), {.error_code = error});
  return reply;
}

AlterClientQuotasResponse error_response(const AlterClientQuotasRequest& request, ErrorCode error) {
  AlterClientQuotasResponse reply;
  answer_each(request.entries, reply.entries, [&](const auto& entry, auto& answer) {
    answer = {.error_code = error, .entity = entry.entity};
  });
  return reply;
}

DescribeClientQuotasResponse error_response(const DescribeClientQuotasRequest&, ErrorCode error) {
  return {.error_code = error};
}

DescribeQuorumResponse error_response(const DescribeQuorumRequest&, ErrorCode error) {
  return {.error_code = error};
}

ListConfigResourcesResponse error_response(const ListConfigResourcesRequest&, ErrorCode error) {
  return {.error_code = error};
}

DescribeLogDirsResponse error_response(const DescribeLogDirsRequest&, ErrorCode error) {
  return {.error_code = error};
}

SaslHandshakeResponse error_response(const SaslHandshakeRequest&, ErrorCode error) {
  return {.error_code = error};
}

DescribeUserScramCredentialsResponse error_response(
    const DescribeUserScramCredentialsRequest& request, ErrorCode error) {
  DescribeUserScramCredentialsResponse reply{.error_code = error};
  // Kafka leaves the names out.
  if (request.users) reply.results.assign(request.users->size(), {.error_code = error});
  return reply;
}

AlterUserScramCredentialsResponse error_response(const AlterUserScramCredentialsRequest& request,
                                                 ErrorCode error) {
  std::set<std::string> names;
  for (const auto& deletion : request.deletions) names.insert(deletion.name);
  for (const auto& upsertion : request.upsertions) names.insert(upsertion.name);
  AlterUserScramCredentialsResponse reply;
  for (const std::string& name : names) reply.results.push_back({name, error});
  return reply;
}

SaslAuthenticateResponse error_response(const SaslAuthenticateRequest&, ErrorCode error) {
  return {.error_code = error};
}

}  // namespace mini_broker::protocol
