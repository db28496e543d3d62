/** The coordinator of one group or transactional id. In Kafka it leads a partition of an internal topic. */
record Coordinator(Kind kind, String key) {
  static final int PARTITIONS = 50;

  enum Kind {
    GROUP("__consumer_offsets"), TRANSACTION("__transaction_state");

    final String topic;

    Kind(String topic) {
      this.topic = topic;
    }
  }

  record Partition(String topic, int index) {}

  Partition partition() {
    return new Partition(kind.topic, Math.abs(key.hashCode() % PARTITIONS));
  }

  /** Where both clusters put it at first. */
  int firstNode(int nodes) {
    return partition().index() % nodes + 1;
  }
}
