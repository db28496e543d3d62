package plain;

import static minibroker.Actions.configureGroup;
import static minibroker.Conditions.drained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.Fault;
import minibroker.Instances.Instance;
import minibroker.MiniBroker;
import minibroker.Partition;
import minibroker.Service;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

@MiniBroker(topics = "jobs")
class ShareGroupTest {
  private static final Partition JOBS = new Partition("jobs", 0);

  /** Says what becomes of a record. The second argument processes it. */
  interface Handler extends BiFunction<ConsumerRecord<String, String>, Runnable, AcknowledgeType> {}

  static Service worker(Cluster kafka, Instance instance, Handler handler) {
    return stopping -> {
      Map<String, Object> config =
          Map.of(
              "bootstrap.servers",
              instance.bootstrap(),
              "client.id",
              instance.name(),
              "group.id",
              "workers",
              "fetch.max.wait.ms",
              50,
              "share.acknowledgement.mode",
              "explicit");
      try (KafkaShareConsumer<String, String> consumer =
          new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
        consumer.subscribe(List.of("jobs"));
        while (!stopping.getAsBoolean()) {
          for (ConsumerRecord<String, String> job : consumer.poll(Duration.ofMillis(10))) {
            Runnable work = () -> kafka.processed("workers", JOBS, job.offset(), instance.name());
            consumer.acknowledge(job, handler.apply(job, work));
          }
        }
      }
    };
  }

  static void drain(Cluster kafka, int instances, Handler handler) {
    kafka.perform(configureGroup("workers", Map.of("share.auto.offset.reset", "earliest")));
    kafka.topic("jobs").append("a", "b", "c");
    kafka.spawnInstances("worker", instances, instance -> worker(kafka, instance, handler));
    kafka.eventually(drained("workers"));
    // A later fetch, so that one lost reply still leaves the checker some reports to go by.
    kafka.topic("jobs").append("d");
    kafka.eventually(drained("workers"));
    kafka.report("workers").require("lost_processing");
  }

  @Test
  void aReleasedRecordComesBackUpToTheLimitAndARejectedOneDoesNot(Cluster kafka) {
    List<Short> attempts = new CopyOnWriteArrayList<>();
    drain(
        kafka,
        2,
        (job, work) -> {
          if (job.value().equals("a")) {
            attempts.add(job.deliveryCount().orElseThrow());
            return AcknowledgeType.RELEASE;
          }
          work.run();
          return job.value().equals("b") ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT;
        });
    assertThat(attempts).extracting(Short::intValue).containsExactly(1, 2, 3, 4, 5);
    assertThat(kafka.deliveries("workers", JOBS, 1)).isEqualTo(1);
    assertThat(kafka.history("delivery_limit_reached")).hasSize(1);
  }

  /** The bug: a record that comes again is taken to have been processed the first time. */
  static AcknowledgeType skipRedeliveries(ConsumerRecord<String, String> job, Runnable work) {
    if (job.deliveryCount().orElseThrow() == 1) {
      work.run();
    }
    return AcknowledgeType.ACCEPT;
  }

  static AcknowledgeType processAll(ConsumerRecord<String, String> job, Runnable work) {
    work.run();
    return AcknowledgeType.ACCEPT;
  }

  @Test
  void theExplorerFindsThatSkippingRedeliveriesLosesRecords(Explorer explorer) {
    Explorer.Body body = kafka -> drain(kafka, 1, ShareGroupTest::skipRedeliveries);
    assertThatThrownBy(() -> explorer.faults(Fault.LOST_REPLY).maxFailures(1).run(body))
        .hasMessageContaining("accepted but never processed");
  }

  @Test
  void theFixPasses(Explorer explorer) {
    Explorer.Body body = kafka -> drain(kafka, 1, ShareGroupTest::processAll);
    String summary = explorer.faults(Fault.CRASH, Fault.LOCK_EXPIRY).runs(10).run(body);
    assertThat(summary).contains("passed", "lock_expiry");
  }
}
