# Each theme makes `scripts` scripts: its first steps, then random moves up to `length` steps.
# <one|of|these> is a random choice. A step without a version gets a random one.
# A theme that `extends` an earlier one has that one's first steps and moves too.

- name: logs
  scripts: 40
  length: 90
  first: [CreateTopics, InitProducerId, "b: InitProducerId"]
  moves:
    - "Produce partition: <0|0|1|2>, times: [T<1|2|3|4|5><0|5><|, T<10|30|60>|, T20, T7>], codec: <none|none|gzip|snappy|lz4>, key: <k|null>, value: <v|null|v*100>"
    - "<a|b>: Produce.idempotent partition: <0|1>, sequence: <0|0|1|2|2|3|4|6>, epoch: <0|0|0|1|2>, times: [T1<|, T2>]"
    - "Fetch isolationLevel: <0|1>, maxBytes: <1000000|1000000|0|300>, partitions: [{fetchOffset: <0|1|2|3|5|8|13|21>, partitionMaxBytes: <1000000|0|200>, currentLeaderEpoch: <-1|-1|0|0|1>, lastFetchedEpoch: <-1|-1|0|1>}<|, {partition: <1|1|2>, fetchOffset: <0|2|4>}>]"
    - "ListOffsets partition: <0, timestamp: -3|<0|0|1|2>, timestamp: <-1|-2|-4|0>|<0|0|1>, timestamp: T<5|15|25|35|55|65>>, isolationLevel: <0|1>, currentLeaderEpoch: <-1|0|0|1>"
    - "<OffsetForLeaderEpoch partition: <0|1|2>, leaderEpoch: <-1|0|0|1>|DescribeProducers partition: <0|1>|DeleteRecords partition: 1, offset: <-1|0|1|2|3|5|8>>"

# Kafka picks a new leader among several by the hashes of their random ids, so there are at most two
# members: a client leaves before it joins afresh.
- name: classic groups
  scripts: 50
  length: 100
  first: [CreateTopics, "b: set instance: <null|second>"]
  moves:
    - "a: LeaveGroup; a: JoinGroup member: ''"
    - "b: LeaveGroup version: 5; b: JoinGroup member: '', version: <5|7|9>"
    - "a: JoinGroup member: <a/1|a/2|a/3|stranger>"
    - "<a|b>: JoinGroup version: <5|6|8|9>, metadata: {subscribe: [$t<|||, $u>]}"
    - "<a|b>: JoinGroup version: <5|6|8|9>"
    - "<a|b>: SyncGroup assignments: [{memberId: $member, assignment: <one|two>}]"
    - "<a|b>: SyncGroup <protocolName: range|protocolName: sticky|generation: <1|2|3>>"
    - "<a|b>: Heartbeat<|| generation: <0|1|2|3>| member: <a/1|b/1|second/1>>"
    - "<a|b|c>: OffsetCommit partition: <0|1|2>, committedOffset: <1|2|3><||, generation: <-1|1|2>>"
    - "c: <OffsetFetch|DescribeGroups|ListGroups|OffsetDelete partition: <0|1>>"

# Up to five members. Client a leads throughout, so Kafka never has to pick a leader.
- name: large classic groups
  scripts: 15
  length: 150
  first: [CreateTopics, "JoinGroup version: 3", SyncGroup, "e: set instance: <null|fifth>"]
  moves:
    - "<b: LeaveGroup; b|c: LeaveGroup; c|d: LeaveGroup; d>: JoinGroup member: '', version: 3"
    - "e: <LeaveGroup version: 5|LeaveGroup version: 5; e: JoinGroup member: '', version: 9>"
    - "<|b: JoinGroup; >c: JoinGroup; d: JoinGroup; e: JoinGroup version: 9; a: JoinGroup<|; b: JoinGroup>"
    - "<a|a|b|c|d>: SyncGroup assignments: [{memberId: $member, assignment: <one|two>}]"
    - "<a|b|c|d|e>: <Heartbeat|OffsetCommit committedOffset: <1|2|3>|<Heartbeat|OffsetCommit> generation: <1|2|3>>"
    - "f: <OffsetFetch|DescribeGroups|OffsetDelete>"

- name: classic groups whose coordinator moves
  setup: three
  scripts: 8
  length: 100
  extends: large classic groups
  moves:
    - "<move coordinator; f: DescribeGroups|f: LeaveGroup member: <b|c|d>/<1|2>>"

- name: consumer groups whose coordinator moves
  setup: three
  scripts: 4
  length: 70
  first: ["CreateTopics numPartitions: <3|5|8>"]
  moves:
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat.join"
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat.ack"
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat<.ack|| generation: <-1|2|3|4>>"
    - "<a|b|c|d|e>: OffsetCommit partition: <0|1>, version: 9<|, generation: <2|3|4>>"
    - "<move coordinator; |||>ConsumerGroupDescribe"

- name: consumer groups
  scripts: 30
  length: 100
  first: ["CreateTopics numPartitions: <2|3|5|8>", "CreateTopics topic: $u"]
  moves:
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat.join subscribedTopicNames: [<$t|$t|$u|$t, $u>]"
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat.ack"
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat.ack"
    - "<a|b|c|d|e>: ConsumerGroupHeartbeat<| subscribedTopicNames: [<$t|$u|$t, $u>]| generation: <-1|2|3|4|5>>"
    - "<a|b|c|d|e>: OffsetCommit partition: <0|1><|, generation: <2|3|4>>"
    - "<ConsumerGroupDescribe|ListGroups|OffsetFetch memberId: $member, memberEpoch: <$generation|3>>"

- name: transactions
  scripts: 25
  length: 70
  first: [CreateTopics, InitProducerId.transactional, "b: InitProducerId.transactional"]
  moves:
    - "<a|b>: InitProducerId.<transactional|again>"
    - "<a|b>: Produce.transactional partition: <0|1>, sequence: <0, version: <7|11|12|13>|<0|2>, version: <12|13>>"
    - "<a|b>: AddPartitionsToTxn partition: <0|1>"
    - "<a|b>: <AddOffsetsToTxn|TxnOffsetCommit committedOffset: <1|2|3>>"
    - "<a|b>: EndTxn committed: <true|false>"
    - "Fetch isolationLevel: <0|1|1>, partition: <0|1>, fetchOffset: <0|0|3>"
    - "<DescribeTransactions|OffsetFetch requireStable: <true|false>|ListOffsets isolationLevel: 1|DescribeProducers>"

- name: topics
  scripts: 12
  length: 60
  first: []
  moves:
    - "CreateTopics topic: <$t|$u>, numPartitions: <1|2|0|-1>, validateOnly: <false|false|true>, version: 7"
    - "<DeleteTopics topic: <$t|$u>|CreatePartitions topic: <$t|$u>, count: <1|2|3>>"
    - "IncrementalAlterConfigs topic: <$t|$u>, name: <retention.ms|max.message.bytes|cleanup.policy>, configOperation: <0|0|1|2>, value: '<900000000|compact|delete>'"
    - "<DescribeConfigs|DescribeTopicPartitions|Produce|Fetch|ListOffsets> topic: <$t|$u>"
    - "Metadata topic: <$t|$u>, version: <4|7|9|12|13>"
    - "<OffsetCommit|OffsetFetch requireStable: true|DeleteGroups>"

- name: SCRAM users
  scripts: 6
  length: 40
  first: []
  moves:
    - "AlterUserScramCredentials upsertions: [{name: <$t|$u>, mechanism: <1|1|2|2|0>, iterations: <4096|4096|9000|100>}<||, {name: <$t|$u|$g>, mechanism: <1|2>}>], deletions: [<||{name: <$t|$u|$g>, mechanism: <1|2>}>]"
    - "AlterUserScramCredentials.delete deletions: [{name: <$t|$u|$g>, mechanism: <1|2>}<|, {name: <$t|$u>, mechanism: <1|2|3>}>]"
    - "DescribeUserScramCredentials users: [{name: <$t|$u>}<|, {name: <$u|$g>}>]"

- name: bearer tokens
  setup: login
  scripts: 30
  length: 3
  first:
    - "SaslHandshake mechanism: OAUTHBEARER"
    - "SaslAuthenticate authBytes: {<||identity: <a|b>, ><||||alg: RS256, ><||||signature: x, >claims: {sub: <a|a|a|b|' '|[a]>, exp: <4000000000|4000000000|4.1e9|5|'4000000000'><||, iat: <0|1e9|3.9e9|null>>, scope: <use|[use]|[a, use]|[a, 1]|7>}}"
    - "Metadata topics: []"
  moves: []

- name: settings
  scripts: 8
  length: 40
  first: []
  moves:
    - "IncrementalAlterConfigs.group name: <consumer|share|streams>.<session.timeout|heartbeat.interval|assignment.interval>.ms, configOperation: <0|0|0|1|2>, value: '<0|5000|15000|45000|60001|x>'"
    - "IncrementalAlterConfigs.group name: share.<delivery.count.limit|partition.max.record.locks|isolation.level|renew.acknowledge.enable>, value: '<2|11|100|read_committed|FALSE>'"
    - "DescribeConfigs.group configurationKeys: null, includeSynonyms: <true|false>"
    - "<CreateTopics version: 7|DeleteTopics>"
    - "ListConfigResources resourceTypes: [<2|4|16|32|32|1><|, 2|, 32>]"
    - "DescribeQuorum topicName: <__cluster_metadata|__cluster_metadata|other>, partitionIndex: <0|0|1>"

# Every node has a replica, so a reassignment has nothing to copy. A new leader's high watermark follows
# in the background, so these moves do not read it.
- name: three nodes
  setup: three
  scripts: 10
  length: 60
  first: ["CreateTopics.placed assignments: [{partitionIndex: 0, brokerIds: [1, 2, 3]}]"]
  moves:
    - "AlterPartitionReassignments replicas: [<1, 2, 3|2, 3, 1|3, 1, 2|3, 2, 1|1, 1, 2|1, 2, 4>]; ElectLeaders node: <1|2|3>"
    - "Produce node: <1|2|3>"
    - "OffsetForLeaderEpoch node: <1|2|3>, leaderEpoch: <0|1|2|3>, currentLeaderEpoch: <-1|-1|0|1|2>"
    - "<Metadata|DescribeTopicPartitions|ListPartitionReassignments|FindCoordinator> node: <1|2|3>"
    - "<OffsetCommit|OffsetFetch|ListGroups> node: <1|2|3>"

- name: acls
  setup: acls
  scripts: 15
  length: 100
  first: ["root: CreateTopics", "root: CreateTopics topic: $t2", "root: OffsetCommit", "root: InitProducerId.transactional"]
  moves:
    - "root: CreateAcls resourceName: <$t|$t|$t2|$u|'*'>, resourcePatternType: <3|3|4>, operation: <2|3|4|5|6|7|8|10|11>, permissionType: <3|3|3|2>, host: <'*'|'*'|127.0.0.1|10.0.0.1>"
    - "root: CreateAcls.<group|transaction|cluster> operation: <2|3|4|5|6|7|8|9|10|11|12>, permissionType: <3|3|3|2>"
    - "<root: |root: |><DescribeAcls|DescribeAcls|DeleteAcls> resourceTypeFilter: <1|2|3>, resourceNameFilter: <null|$t|$t2|$g>, patternTypeFilter: <1|2|3|4>, operation: <1|1|3|4>, permissionType: <1|2|3>"
    - "<Produce|Fetch|ListOffsets|OffsetForLeaderEpoch|DescribeProducers|DescribeTopicPartitions|DescribeConfigs> topic: <$t|$t2|$u>"
    - "Metadata topic: <$t|$t2|$u>, includeTopicAuthorizedOperations: true, includeClusterAuthorizedOperations: true, version: <8|10|13>"
    - "<<CreateTopics|CreatePartitions|IncrementalAlterConfigs> validateOnly: true,|DeleteRecords offset: 0,> topic: <$t|$u>"
    - "<OffsetCommit|OffsetFetch|OffsetDelete> topic: <$t|$t2>"
    - "<FindCoordinator|Heartbeat|DescribeGroups includeAuthorizedOperations: true|ListGroups|ListTransactions|DescribeTransactions|InitProducerId|ListPartitionReassignments>"

- name: quotas
  setup: acls
  scripts: 4
  length: 40
  first: []
  moves:
    - "root: AlterClientQuotas entity: [<{}|{}, {entityType: client-id, entityName: <$c|null>}|{entityType: client-id, entityName: $c}>], key: <producer_byte_rate|consumer_byte_rate|controller_mutation_rate|other>, value: <1000|20|2.5|-1>, remove: <false|false|true>, validateOnly: <false|false|true>"
    - "root: DescribeClientQuotas strict: <true|false>, components: [<{}|{entityType: client-id, match: $c}|{}, {entityType: client-id, matchType: <0|1|2>, match: <null|null|$c>}>]"

# One partition, since Kafka spreads several by the hashes of ids. Sessions stay open and fetches
# release nothing, because it does both in the background. No acknowledgement spans two batches, on
# which it can fail.
- name: share groups
  scripts: 12
  length: 70
  first:
    - "CreateTopics numPartitions: 1"
    - AlterShareGroupOffsets
    - "Produce times: [T1, T2, T3]"
    - "ShareFetch.open maxRecords: 1"
    - "b: ShareFetch session: 0"
  moves:
    - "Produce times: [T1<|, T2|, T2, T3, T4>]"
    - "<a|b>: ShareFetch maxRecords: <1|2|3|500>, batchSize: <1|2|500>, shareAcquireMode: <0|1>"
    - "<a|b>: ShareFetch acknowledgementBatches: [{<firstOffset: 0, lastOffset: <0|2>|firstOffset: 3, lastOffset: 3|firstOffset: 4, lastOffset: 4>, acknowledgeTypes: [<1|3>]}]"
    - "<a|b>: ShareAcknowledge <firstOffset: 0, lastOffset: <0|1|2>|firstOffset: <1|2>, lastOffset: 2|firstOffset: 3, lastOffset: 3|firstOffset: 4, lastOffset: 4|firstOffset: 6, lastOffset: 6>, acknowledgeTypes: [<0|1|2|2|2|2|3|4|2, 1>], isRenewAck: <true|false>"
    - "<a|b|c|d>: ShareGroupHeartbeat<.join|.join|| generation: <-1|-1|2|3|4>>"
    - "<ShareGroupDescribe|DescribeShareGroupOffsets|ListGroups>"
- name: share offsets
  scripts: 4
  length: 40
  first: [CreateTopics, "CreateTopics topic: $u", Produce]
  moves:
    - "AlterShareGroupOffsets topic: <$t|$u>, partition: <0|0|1>, startOffset: <0|1|2>"
    - "<DeleteShareGroupOffsets topic: <$t|$u>|DeleteGroups|ShareGroupDescribe>"
    - "DescribeShareGroupOffsets topics: <null|[{topicName: <$t|$u>, partitions: [0, 1]}]>"
