package connect;

import static minibroker.Actions.disconnect;
import static minibroker.Actions.evictMember;
import static minibroker.Actions.moveCoordinator;
import static minibroker.Actions.moveLeader;
import static minibroker.Actions.moveTransactionCoordinator;
import static minibroker.Actions.reassign;
import static minibroker.Actions.rebalance;
import static minibroker.Actions.rollingRestart;
import static minibroker.Conditions.drained;
import static minibroker.Conditions.fired;
import static minibroker.Points.aboutToAppend;
import static minibroker.Points.aboutToCommit;
import static minibroker.Points.aboutToCommitTransaction;
import static minibroker.Points.appended;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import minibroker.Cluster;
import minibroker.Message;
import minibroker.MiniBroker;
import minibroker.Partition;
import minibroker.Rule;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.runtime.Connect;
import org.apache.kafka.connect.runtime.Herder;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorInfo;
import org.apache.kafka.connect.storage.StringConverter;
import org.apache.kafka.connect.util.FutureCallback;
import org.junit.jupiter.api.Test;

/**
 * A distributed worker, with an exactly-once source and a sink, goes through one fault at a time.
 */
@MiniBroker(topics = "numbers:1:2", timeoutSeconds = 60)
class ConnectTest {
  static final Partition NUMBERS = new Partition("numbers", 0);
  static final String SINK = "connect-memory";

  @Test
  void eachNumberIsWrittenOnceAndReachesTheSink(Cluster kafka) {
    kafka.start(() -> startWorker(kafka));
    flow(kafka);

    flowThrough(kafka, kafka.when(appended(NUMBERS)).then(disconnect()));
    flowThrough(kafka, kafka.when(aboutToAppend(NUMBERS)).then(moveLeader()));
    flowThrough(kafka, kafka.when(aboutToCommitTransaction()).then(moveTransactionCoordinator()));
    flowThrough(kafka, kafka.when(aboutToCommit(SINK)).then(evictMember()));
    flowThrough(kafka, kafka.when(aboutToCommit(SINK)).then(moveCoordinator()));
    flowThrough(kafka, kafka.when(appended(NUMBERS)).then(reassign(NUMBERS, List.of(3, 1))));
    flowThrough(kafka, kafka.when(appended(NUMBERS)).then(rebalance("workers")));
    flowThrough(kafka, kafka.when(appended(NUMBERS)).then(rollingRestart()));

    List<String> all =
        Message.numbered((int) Connectors.limit.get()).stream().map(Message::value).toList();
    assertThat(kafka.committedRecords("numbers")).map(Message::value).isEqualTo(all);
    kafka.report(SINK).require("skipped_records", "duplicate_append");
  }

  static void flowThrough(Cluster kafka, Rule rule) {
    flow(kafka);
    kafka.eventually(fired(rule));
  }

  static void flow(Cluster kafka) {
    long limit = Connectors.limit.addAndGet(3);
    kafka.eventually(limit + " numbers in the sink", () -> Connectors.received.size() == limit);
    kafka.eventually(drained(SINK));
  }

  static AutoCloseable startWorker(Cluster kafka) throws Exception {
    Map<String, String> config = new HashMap<>();
    config.put("bootstrap.servers", kafka.bootstrap());
    config.put("group.id", "workers");
    config.put("listeners", "http://127.0.0.1:0");
    config.put("plugin.discovery", "service_load");
    config.put("exactly.once.source.support", "enabled");
    config.put("offset.flush.interval.ms", "50");
    config.put("heartbeat.interval.ms", "50");
    config.put("key.converter", StringConverter.class.getName());
    config.put("value.converter", StringConverter.class.getName());
    for (String store : List.of("config", "offset", "status")) {
      config.put(store + ".storage.topic", "connect-" + store);
    }
    Connect<?> worker = new ConnectDistributed().startConnect(config);
    add(worker, "counter", Connectors.Counter.class, Map.of("exactly.once.support", "required"));
    // A worker that is without a coordinator for one heartbeat interval restarts its tasks, and the
    // old consumer may then be unable to leave. A static member takes its place at once.
    Map<String, String> sink =
        Map.of("topics", "numbers", "consumer.override.group.instance.id", "sink");
    add(worker, "memory", Connectors.Memory.class, sink);
    return worker::stop;
  }

  static void add(Connect<?> worker, String name, Class<?> type, Map<String, String> settings)
      throws Exception {
    Map<String, String> config = new HashMap<>(settings);
    config.putAll(Map.of("name", name, "connector.class", type.getName()));
    FutureCallback<Herder.Created<ConnectorInfo>> created = new FutureCallback<>();
    worker.herder().putConnectorConfig(name, config, false, created);
    created.get();
  }
}
