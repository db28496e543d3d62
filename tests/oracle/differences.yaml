# Every way in which mini-broker is known to answer differently from Kafka. docs/compatibility.md
# shows `what` and `why`. A pattern is regular expressions that must all match a difference: its case,
# api, path, and the values of kafka and ours. A pattern that matches nothing fails the run.

- what: ApiVersions lists only the APIs in the table above, and only the features that clients act on.
  why: The rest serve Streams groups, tokens, and traffic between nodes.
  patterns:
    - {api: ApiVersions, path: 'apiKeys\[\d+\]', ours: absent}
    - api: ApiVersions
      path: '(supported|finalized)Features\[(kraft|streams|eligible.leader.replicas).version\]'
      ours: absent
    - {api: ApiVersions, path: finalizedFeaturesEpoch, ours: '1'}

- what: There is no `__transaction_state`, and `__consumer_offsets` is listed only once a client has asked for it by name.
  why: Offsets and transactions are not kept in topics. The offsets topic is a copy for lag monitors.
  patterns:
    - {api: ListConfigResources, path: 'configResources\[__\w+\]', ours: absent}
    - {api: Metadata, path: 'topics\[__(consumer_offsets|transaction_state)\]', ours: absent}

- what: A topic that a Metadata request creates is in that same reply. Kafka first reports it as unknown.
  why: It spares every client its retry delay.
  patterns:
    - case: 'topics: metadata creates a topic'
      path: 'topics\[\$t\]\.(errorCode|topicId|partitions\[0\])'
      kafka: 'UNKNOWN_TOPIC_OR_PARTITION|A{22}|absent'

- what: Fetch sessions are declined, so every fetch is a full one.
  why: Kafka does the same when its session cache is full, and every client handles it.
  patterns:
    - {case: 'fetch: asks for a session', path: sessionId, ours: '0'}

- what: Some errors carry a message where Kafka sends none. FindCoordinator and DescribeProducers leave out Kafka's stock text.
  why: The message tells a test's author the cause. The error code is the same.
  patterns:
    - {api: Produce|ShareFetch|AlterPartitionReassignments|DescribeConfigs, path: '.*\.errorMessage', kafka: <none>}
    - {api: FindCoordinator|DescribeProducers, path: '.*errorMessage', ours: <none>}

- what: Some refusals by ACLs carry a message where Kafka sends none, and others leave out Kafka's stock text.
  why: Our message names the missing permission. The error code is the same.
  patterns:
    - case: '(random: )?acls.*'
      api: ConsumerGroupHeartbeat|CreateAcls|CreatePartitions|DescribeClientQuotas
      path: '.*errorMessage'
      kafka: <none>
    - case: '(random: )?acls.*'
      api: AlterClientQuotas|(Alter|List)PartitionReassignments|DeleteTopics|ElectLeaders
      path: '.*errorMessage'
      ours: <none>

- what: A partition without a leader keeps its last in-sync replica in the ISR, and no replica is listed as an eligible leader.
  why: Eligible leader replicas (KIP-966) are not modelled, and not advertised. Kafka with that feature off does the same.
  patterns:
    - {case: '.*: an unclean election .*', path: '.*\.isrNodes', kafka: '\[\]', ours: '\[1\]'}
    - {api: DescribeTopicPartitions, path: '.*\.(eligibleLeaderReplicas|lastKnownElr)', ours: '\[\]'}

- what: The default of `min.insync.replicas` is reported as built in, not as a dynamic cluster default.
  why: Kafka writes that default at start-up for eligible leader replicas, which are not modelled.
  patterns:
    - {path: '.*configs\[min.insync.replicas\].configSource', kafka: '3', ours: '5'}

- what: A waiting JoinGroup that a newer one replaces, and a waiting SyncGroup whose member is removed, get an error.
  why: Kafka never answers them, so the client would sit out its request timeout.
  patterns:
    - {case: '.*: a waiting member joins on a second connection', kafka: parked, ours: '.*"errorCode":27.*'}
    - {case: '.*: a member in a waiting sync is removed', kafka: parked, ours: '.*"errorCode":25.*'}

- what: A member that adds an instance id between its first and second JoinGroup gets UNKNOWN_MEMBER_ID.
  why: Kafka fails with an internal error.
  patterns:
    - case: '.*: a pending member comes back with an instance id'
      path: errorCode|memberId
      kafka: 'UNKNOWN_SERVER_ERROR|""'

- what: An AlterConfigs request that names a resource twice gets INVALID_REQUEST.
  why: Kafka fails with an internal error, and never answers.
  patterns:
    - {case: ".*: replace one topic's settings twice", kafka: parked, ours: '.*"errorCode":42.*'}

- what: A broker has no loggers, reports `transaction.version` as a setting, and has 10,000 as the default of `max.connections`.
  why: There is no log4j, features cannot change while the cluster runs, and the host's descriptors are the test's too.
  patterns:
    - {case: '.*: list every type', path: "configResources\\[1'?\\].*"}
    - {api: DescribeConfigs, path: '.*configs\[transaction.version\]', kafka: absent}
    - {api: DescribeConfigs, path: '.*configs\[max.connections\].value', ours: '10000'}

- what: A broker does not report the settings that the oracle gave only to Kafka.
  why: They are its addresses, folders and timers. The other settings have the same names, types and defaults.
  patterns:
    - {case: '.*: all settings of the broker.*', path: '.*\.configSource', kafka: '4', ours: '5'}
    - {case: '.*: all settings of the broker.*', path: '.*\[(listener\.name\..*|log.initial.task.delay.ms)\]', ours: absent}
    - case: '.*: all settings of the broker.*'
      path: '.*\[(.*listener.*|controller.quorum.*|log.dirs|sasl.enabled.mechanisms|.*threads|replica.(fetch|lag).*ms|broker.*ms|.*linger.ms|.*(cleanup|check).interval.ms|auto.leader.*|initial.broker.*|connection.failed.*|log.cleaner.dedupe.*|metadata.log.max.record.*)\]\.value'

- what: DescribeQuorum gives every node as a voter without an address, in epoch 1 of a log that ends at 1.
  why: There are no controllers, and no metadata log.
  patterns:
    - {api: DescribeQuorum, path: '.*\.(leaderEpoch|highWatermark|logEndOffset)', ours: '1'}
    - {api: DescribeQuorum, path: 'nodes\[\d\]\.listeners\[CONTROLLER\]', ours: absent}

- what: DescribeConfigs gives no documentation.
  why: It is text for people, which Kafka's manual has.
  patterns:
    - {api: DescribeConfigs, path: '.*\.documentation', ours: <none>}

- what: DescribeLogDirs reports a disk's total and free bytes as unknown.
  why: Logs are in memory.
  patterns:
    - {api: DescribeLogDirs, path: '.*\.(total|usable)Bytes', ours: '-1'}

- what: The offset of the greatest timestamp is never that of a deleted record.
  why: Kafka's answer depends on whether it has yet removed the record's segment file. There are no segments.
  patterns:
    - {case: '.*: the greatest time is that of a deleted record', path: '.*\.(offset|timestamp|leaderEpoch)'}

- what: A KIP-848 member that joins with a pattern gets its partitions in the first reply.
  why: Kafka matches patterns in the background, and assigns in a later heartbeat.
  patterns:
    - {case: 'consumer_groups: a pattern', path: memberEpoch, kafka: '1', ours: '2'}
    - {case: 'consumer_groups: a pattern', path: 'assignment.topicPartitions.*', kafka: absent}

- what: A KIP-848 member that joins with no subscription raises the group's epoch.
  why: Every join is a rebalance here, so that rules see it.
  patterns:
    - {case: '.*: join with an empty subscription', path: memberEpoch, kafka: '1', ours: '2'}

- what: A share group's member gets new partitions in its first reply.
  why: Kafka first sets up their state in the background, and assigns them in a later heartbeat.
  patterns:
    - {case: 'share_groups: the first member of a new group', path: 'assignment.topicPartitions.*', kafka: absent}
- what: DescribeShareGroupOffsets gives a share group's present start offset.
  why: Kafka gives the one from before the last acknowledgement. The lag is the same.
  patterns:
    - {case: '(share_groups|random: share groups).*', api: DescribeShareGroupOffsets, path: '.*\.startOffset', kafka: '\d+', ours: '[1-9]\d*'}
- what: A ShareFetch for an unknown topic id gets UNKNOWN_TOPIC_ID for those partitions, and an acknowledgement that spans the start offset with nothing in flight gets INVALID_RECORD_STATE.
  why: Kafka fails the whole request with an internal error.
  patterns:
    - {case: 'share_groups: (an unknown topic id|acknowledge past the start with nothing in flight)'}
- what: A ShareFetch may get back at once the records that it releases.
  why: Kafka frees them a moment later, once it has stored that.
  patterns: []
- what: A ShareFetch that passes its quota comes back empty, and locks no records.
  why: Kafka also leaves them out, but keeps them locked until their timeout.
  patterns: []
- what: A share group that has acknowledged nothing keeps its start when the partition gets a new leader.
  why: Kafka applies `share.auto.offset.reset` again, which would lose records of a correct consumer.
  patterns: []
- what: A share group's partitions are spread as evenly as Kafka's `simple` assignor does, but not to the same members.
  why: Kafka goes by the hashes of random ids.
  patterns: []
- what: The heartbeat interval of KIP-848 and share groups is short, unless `group.consumer.heartbeat.interval.ms` or `group.share.heartbeat.interval.ms` is set, as the oracle does.
  why: Kafka's five seconds would be spent on each step of a rebalance.
  patterns: []

- what: Heartbeats of some clients [wait for news](clients.md#what-the-broker-does-for-some-clients).
  why: The client then hears of a rebalance at once.
  patterns: []

- what: An id given with MEMBER_ID_REQUIRED stops holding up a rebalance when its client hangs up or asks for another.
  why: Kafka waits for the session timeout, which never comes on a clock that stands still.
  patterns: []

- what: "`group.initial.rebalance.delay.ms` is 0 by default. The oracle sets Kafka's to 0."
  why: It would add three seconds to every test. `expect_members` holds the first generation instead.
  patterns: []

- what: A waiting Fetch is answered early when another request arrives behind it.
  why: The request behind it would otherwise sit out the fetch's wait.
  patterns: []

- what: A reassignment finishes at once, unless a rule holds it or a new replica's node is stopped.
  why: Replication is modelled, so there are no bytes to copy.
  patterns: []

- what: A reassignment that replaces a running one always ends on its target.
  why: Kafka keeps the earlier lists of new and old replicas if the request brings none, and can then wait for ever or drop a replica of the target.
  patterns: []

- what: An empty group without offsets is deleted at the first `advance` after it has been empty for ten minutes.
  why: Kafka looks every ten minutes, so it may delete one sooner.
  patterns: []

- what: Retention counts from when a batch was appended, not from its records' timestamps.
  why: Test records often carry old times, and would vanish.
  patterns: []
