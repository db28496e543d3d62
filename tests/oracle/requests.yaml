# What each request holds unless a step says otherwise. Field names are Kafka's.
# `topicId: auto` is the id of the topic that is named beside it.

ApiVersions: {clientSoftwareName: oracle, clientSoftwareVersion: "1.0"}
SaslHandshake: {mechanism: PLAIN}
SaslAuthenticate: {authBytes: "\0alice\0secret"}
SaslAuthenticate.token: {authBytes: {claims: {sub: alice, exp: 4000000000, scope: use}}}
DescribeUserScramCredentials: {users: [{name: $topic}]}
AlterUserScramCredentials:
  deletions: []
  upsertions:
    - name: $topic
      mechanism: 1
      iterations: 4096
      salt: pepper
      saltedPassword: {password: secret, bits: 256, rounds: 4096}
AlterUserScramCredentials.delete: {deletions: [{name: $topic, mechanism: 1}], upsertions: []}

Metadata:
  topics: [{name: $topic, topicId: zero}]
  allowAutoTopicCreation: false
  includeClusterAuthorizedOperations: false
  includeTopicAuthorizedOperations: false
DescribeCluster:
  {includeClusterAuthorizedOperations: false, endpointType: 1, includeFencedBrokers: false}
DescribeTopicPartitions: {topics: [{name: $topic}], responsePartitionLimit: 2000, cursor: null}
DescribeLogDirs: {topics: [{topic: $topic, partitions: [0, 1]}]}

CreateTopics:
  topics: [{name: $topic, numPartitions: 2, replicationFactor: 1, assignments: [], configs: []}]
  timeoutMs: 60000
  validateOnly: false
CreateTopics.placed: {numPartitions: -1, replicationFactor: -1}
CreatePartitions:
  {topics: [{name: $topic, count: 3, assignments: null}], timeoutMs: 60000, validateOnly: false}
DeleteTopics: {topics: [{name: $topic, topicId: zero}], topicNames: [$topic], timeoutMs: 60000}
DeleteRecords:
  topics: [{name: $topic, partitions: [{partitionIndex: $partition, offset: 2}]}]
  timeoutMs: 60000
DescribeConfigs:
  resources: [{resourceType: 2, resourceName: $topic, configurationKeys: [retention.ms, cleanup.policy]}]
  includeSynonyms: false
  includeDocumentation: false
DescribeConfigs.group:
  {resourceType: 32, resourceName: $group, configurationKeys: [consumer.session.timeout.ms, share.isolation.level]}
ListConfigResources: {resourceTypes: [2, 4, 32]}
DescribeQuorum: {topics: [{topicName: __cluster_metadata, partitions: [{partitionIndex: 0}]}]}
AlterConfigs:
  resources: [{resourceType: 2, resourceName: $topic, configs: [{name: retention.ms, value: "500000000"}]}]
  validateOnly: false
IncrementalAlterConfigs:
  resources:
    - resourceType: 2
      resourceName: $topic
      configs: [{name: retention.ms, configOperation: 0, value: "500000000"}]
  validateOnly: false
IncrementalAlterConfigs.group:
  {resourceType: 32, resourceName: $group, name: consumer.session.timeout.ms, value: "50000"}
ElectLeaders:
  {electionType: 0, topicPartitions: [{topic: $topic, partitions: [$partition]}], timeoutMs: 60000}
AlterPartitionReassignments:
  timeoutMs: 60000
  allowReplicationFactorChange: true
  topics: [{name: $topic, partitions: [{partitionIndex: $partition, replicas: null}]}]
ListPartitionReassignments: {timeoutMs: 60000, topics: [{name: $topic, partitionIndexes: [0, 1]}]}

# Resource types: 2 topic, 3 group, 4 cluster, 5 transactional id. Patterns: 2 match, 3 literal, 4 prefixed.
# Operations: 2 All, 3 Read, 4 Write, 5 Create, 6 Delete, 7 Alter, 8 Describe, 9 ClusterAction,
# 10 DescribeConfigs, 11 AlterConfigs, 12 IdempotentWrite. Permissions: 2 deny, 3 allow. 1 is always any.
CreateAcls:
  creations:
    - {resourceType: 2, resourceName: $topic, resourcePatternType: 3, principal: "User:$p", host: "*",
       operation: 3, permissionType: 3}
CreateAcls.group: {resourceType: 3, resourceName: $group}
CreateAcls.cluster: {resourceType: 4, resourceName: kafka-cluster}
CreateAcls.transaction: {resourceType: 5, resourceName: $transaction}
DescribeAcls: {resourceTypeFilter: 1, resourceNameFilter: null, patternTypeFilter: 1, principalFilter: "User:$p",
               hostFilter: null, operation: 1, permissionType: 1}
DeleteAcls:
  filters:
    - {resourceTypeFilter: 1, resourceNameFilter: null, patternTypeFilter: 1, principalFilter: "User:$p",
       hostFilter: null, operation: 1, permissionType: 1}
AlterClientQuotas:
  entries:
    - entity: [{entityType: user, entityName: $p}]
      ops: [{key: producer_byte_rate, value: 1000000, remove: false}]
  validateOnly: false
DescribeClientQuotas: {components: [{entityType: user, matchType: 0, match: $p}], strict: false}

Produce:
  transactionalId: null
  acks: -1
  timeoutMs: 60000
  topicData:
    - name: $topic
      topicId: auto
      partitionData:
        - index: $partition
          # One record for each of the times. Batches.java lists the kinds of damage.
          records: {times: [T1, T2], key: k, value: v, codec: none, magic: 2, baseOffset: 0, damage: none,
                    producerId: -1, producerEpoch: -1, sequence: -1, transactional: false}
Produce.idempotent: {producerId: $producer, producerEpoch: $epoch, sequence: 0}
Produce.transactional:
  {transactionalId: $transaction, transactional: true, producerId: $producer, producerEpoch: $epoch, sequence: 0}
Fetch:
  maxWaitMs: 0
  minBytes: 1
  maxBytes: 1000000
  isolationLevel: 0
  sessionId: 0
  sessionEpoch: -1
  rackId: ""
  topics:
    - topic: $topic
      topicId: auto
      partitions:
        - {partition: $partition, fetchOffset: 0, currentLeaderEpoch: -1, lastFetchedEpoch: -1,
           partitionMaxBytes: 1000000}
ListOffsets:
  replicaId: -1
  isolationLevel: 0
  timeoutMs: 60000
  topics: [{name: $topic, partitions: [{partitionIndex: $partition, currentLeaderEpoch: -1, timestamp: -1}]}]
OffsetForLeaderEpoch:
  replicaId: -1
  topics: [{topic: $topic, partitions: [{partition: $partition, currentLeaderEpoch: -1, leaderEpoch: 0}]}]
DescribeProducers: {topics: [{name: $topic, partitionIndexes: [$partition]}]}

FindCoordinator: {key: $group, keyType: 0, coordinatorKeys: [$group]}
JoinGroup:
  groupId: $group
  sessionTimeoutMs: 300000
  rebalanceTimeoutMs: 300000
  memberId: $member
  groupInstanceId: $instance
  protocolType: consumer
  protocols: [{name: range, metadata: {subscribe: [$topic]}}]
  reason: null
SyncGroup:
  groupId: $group
  generationId: $generation
  memberId: $member
  groupInstanceId: $instance
  protocolType: consumer
  protocolName: range
  assignments: []
Heartbeat: {groupId: $group, generationId: $generation, memberId: $member, groupInstanceId: $instance}
LeaveGroup:
  groupId: $group
  memberId: $member
  members: [{memberId: $member, groupInstanceId: $instance, reason: null}]
DescribeGroups: {groups: [$group], includeAuthorizedOperations: false}
ListGroups: {statesFilter: [], typesFilter: []}
DeleteGroups: {groupsNames: [$group]}

OffsetCommit:
  groupId: $group
  generationIdOrMemberEpoch: $generation
  memberId: $member
  groupInstanceId: $instance
  retentionTimeMs: -1
  topics:
    - name: $topic
      topicId: auto
      partitions: [{partitionIndex: $partition, committedOffset: 5, committedLeaderEpoch: -1, committedMetadata: note}]
OffsetFetch:
  groupId: $group
  topics: [{name: $topic, partitionIndexes: [0, 1]}]
  groups:
    - groupId: $group
      memberId: null
      memberEpoch: -1
      topics: [{name: $topic, topicId: auto, partitionIndexes: [0, 1]}]
  requireStable: false
OffsetDelete: {groupId: $group, topics: [{name: $topic, partitions: [{partitionIndex: $partition}]}]}

ConsumerGroupHeartbeat:
  groupId: $group
  memberId: $member
  memberEpoch: $generation
  instanceId: $instance
  rackId: null
  rebalanceTimeoutMs: -1
  subscribedTopicNames: null
  subscribedTopicRegex: null
  serverAssignor: null
  topicPartitions: null
ConsumerGroupHeartbeat.join:
  memberId: $client
  memberEpoch: 0
  rebalanceTimeoutMs: 300000
  subscribedTopicNames: [$topic]
  serverAssignor: range
  topicPartitions: []
ConsumerGroupHeartbeat.ack: {topicPartitions: $assigned}
ConsumerGroupDescribe: {groupIds: [$group], includeAuthorizedOperations: false}

InitProducerId: {transactionalId: null, transactionTimeoutMs: 600000, producerId: -1, producerEpoch: -1}
InitProducerId.transactional: {transactionalId: $transaction}
InitProducerId.again: {transactionalId: $transaction, producerId: $producer, producerEpoch: $epoch}
AddPartitionsToTxn:
  v3AndBelowTransactionalId: $transaction
  v3AndBelowProducerId: $producer
  v3AndBelowProducerEpoch: $epoch
  v3AndBelowTopics: [{name: $topic, partitions: [$partition]}]
  transactions:
    - {transactionalId: $transaction, producerId: $producer, producerEpoch: $epoch, verifyOnly: false,
       topics: [{name: $topic, partitions: [$partition]}]}
AddOffsetsToTxn: {transactionalId: $transaction, producerId: $producer, producerEpoch: $epoch, groupId: $group}
TxnOffsetCommit:
  transactionalId: $transaction
  groupId: $group
  producerId: $producer
  producerEpoch: $epoch
  generationId: $generation
  memberId: $member
  groupInstanceId: $instance
  topics:
    - name: $topic
      partitions: [{partitionIndex: $partition, committedOffset: 7, committedLeaderEpoch: -1, committedMetadata: note}]
EndTxn: {transactionalId: $transaction, producerId: $producer, producerEpoch: $epoch, committed: true}
DescribeTransactions: {transactionalIds: [$transaction]}
ListTransactions: {stateFilters: [], producerIdFilters: [], durationFilter: -1, transactionalIdPattern: null}

ShareGroupHeartbeat:
  {groupId: $group, memberId: $client, memberEpoch: $generation, rackId: null, subscribedTopicNames: null}
ShareGroupHeartbeat.join: {memberEpoch: 0, subscribedTopicNames: [$topic]}
ShareGroupDescribe: {groupIds: [$group], includeAuthorizedOperations: false}
ShareFetch:
  groupId: $group
  memberId: $client
  shareSessionEpoch: $session
  maxWaitMs: 0
  minBytes: 1
  maxBytes: 1000000
  maxRecords: 500
  batchSize: 500
  shareAcquireMode: 0
  isRenewAck: false
  topics: [{topicId: $t/id, partitions: [{partitionIndex: $partition, acknowledgementBatches: []}]}]
  forgottenTopicsData: []
# Kafka answers only once it has read the state, if it may wait.
ShareFetch.open: {session: 0, maxWaitMs: 600000}
ShareFetch.renew: {isRenewAck: true, minBytes: 0, maxBytes: 0, maxRecords: 0, batchSize: 0}
ShareAcknowledge:
  groupId: $group
  memberId: $client
  shareSessionEpoch: $session
  isRenewAck: false
  topics:
    - topicId: $t/id
      partitions:
        - partitionIndex: $partition
          acknowledgementBatches: [{firstOffset: 0, lastOffset: 1, acknowledgeTypes: [1]}]
DescribeShareGroupOffsets: {groups: [{groupId: $group, topics: [{topicName: $topic, partitions: [0]}]}]}
AlterShareGroupOffsets:
  {groupId: $group, topics: [{topicName: $topic, partitions: [{partitionIndex: $partition, startOffset: 0}]}]}
DeleteShareGroupOffsets: {groupId: $group, topics: [{topicName: $topic}]}
