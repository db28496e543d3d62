# Every way in which mini-broker is known to answer differently from Kafka. docs/compatibility.md
# shows `what` and `why`. A pattern is regular expressions that must all match a difference: its case,
# api, path, and the values of kafka and ours. A pattern that matches nothing fails the run.

- what: ApiVersions lists only the APIs in the table above, and only the features that clients act on.
  why: The rest serve share groups, Streams groups, ACLs, quotas, tokens, and traffic between nodes.
  patterns:
    - {api: ApiVersions, path: 'apiKeys\[\d+\]', ours: absent}
    - api: ApiVersions
      path: '(supported|finalized)Features\[(metadata|kraft|share|streams|eligible.leader.replicas).version\]'
      ours: absent
    - {api: ApiVersions, path: finalizedFeaturesEpoch, ours: '1'}

- what: Metadata does not list `__consumer_offsets` or `__transaction_state`.
  why: Offsets and transactions are not kept in topics, so there is nothing to read from them.
  patterns:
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

- what: Some errors carry a message where Kafka sends none. FindCoordinator leaves out Kafka's stock text.
  why: The message tells a test's author the cause. The error code is the same.
  patterns:
    - {api: Produce|AlterPartitionReassignments, path: '.*\.errorMessage', kafka: <none>}
    - {api: FindCoordinator, path: '.*errorMessage', ours: <none>}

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
