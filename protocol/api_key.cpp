#include "protocol/api_key.hpp"

#include <algorithm>
#include <iterator>

namespace mini_broker::protocol {

namespace {

// Indexed by key.
constexpr std::string_view api_key_names[] = {"Produce",
                                              "Fetch",
                                              "ListOffsets",
                                              "Metadata",
                                              "LeaderAndIsr",
                                              "StopReplica",
                                              "UpdateMetadata",
                                              "ControlledShutdown",
                                              "OffsetCommit",
                                              "OffsetFetch",
                                              "FindCoordinator",
                                              "JoinGroup",
                                              "Heartbeat",
                                              "LeaveGroup",
                                              "SyncGroup",
                                              "DescribeGroups",
                                              "ListGroups",
                                              "SaslHandshake",
                                              "ApiVersions",
                                              "CreateTopics",
                                              "DeleteTopics",
                                              "DeleteRecords",
                                              "InitProducerId",
                                              "OffsetForLeaderEpoch",
                                              "AddPartitionsToTxn",
                                              "AddOffsetsToTxn",
                                              "EndTxn",
                                              "WriteTxnMarkers",
                                              "TxnOffsetCommit",
                                              "DescribeAcls",
                                              "CreateAcls",
                                              "DeleteAcls",
                                              "DescribeConfigs",
                                              "AlterConfigs",
                                              "AlterReplicaLogDirs",
                                              "DescribeLogDirs",
                                              "SaslAuthenticate",
                                              "CreatePartitions",
                                              "CreateDelegationToken",
                                              "RenewDelegationToken",
                                              "ExpireDelegationToken",
                                              "DescribeDelegationToken",
                                              "DeleteGroups",
                                              "ElectLeaders",
                                              "IncrementalAlterConfigs",
                                              "AlterPartitionReassignments",
                                              "ListPartitionReassignments",
                                              "OffsetDelete",
                                              "DescribeClientQuotas",
                                              "AlterClientQuotas",
                                              "DescribeUserScramCredentials",
                                              "AlterUserScramCredentials",
                                              "Vote",
                                              "BeginQuorumEpoch",
                                              "EndQuorumEpoch",
                                              "DescribeQuorum",
                                              "AlterPartition",
                                              "UpdateFeatures",
                                              "Envelope",
                                              "FetchSnapshot",
                                              "DescribeCluster",
                                              "DescribeProducers",
                                              "BrokerRegistration",
                                              "BrokerHeartbeat",
                                              "UnregisterBroker",
                                              "DescribeTransactions",
                                              "ListTransactions",
                                              "AllocateProducerIds",
                                              "ConsumerGroupHeartbeat",
                                              "ConsumerGroupDescribe",
                                              "ControllerRegistration",
                                              "GetTelemetrySubscriptions",
                                              "PushTelemetry",
                                              "AssignReplicasToDirs",
                                              "ListConfigResources",
                                              "DescribeTopicPartitions",
                                              "ShareGroupHeartbeat",
                                              "ShareGroupDescribe",
                                              "ShareFetch",
                                              "ShareAcknowledge",
                                              "AddRaftVoter",
                                              "RemoveRaftVoter",
                                              "UpdateRaftVoter",
                                              "InitializeShareGroupState",
                                              "ReadShareGroupState",
                                              "WriteShareGroupState",
                                              "DeleteShareGroupState",
                                              "ReadShareGroupStateSummary",
                                              "StreamsGroupHeartbeat",
                                              "StreamsGroupDescribe",
                                              "DescribeShareGroupOffsets",
                                              "AlterShareGroupOffsets",
                                              "DeleteShareGroupOffsets"};

}  // namespace

std::string_view name_of(ApiKey key) {
  const auto index = static_cast<size_t>(key);
  return index < std::size(api_key_names) ? api_key_names[index] : std::string_view{};
}

std::optional<ApiKey> api_named(std::string_view name) {
  const auto* found = std::find(std::begin(api_key_names), std::end(api_key_names), name);
  if (found == std::end(api_key_names)) return std::nullopt;
  return static_cast<ApiKey>(found - api_key_names);
}

}  // namespace mini_broker::protocol
