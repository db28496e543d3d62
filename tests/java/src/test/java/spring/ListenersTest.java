package spring;

import static minibroker.Actions.evictMember;
import static minibroker.Conditions.drained;
import static minibroker.Points.aboutToCommit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Set;
import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.Fault;
import minibroker.Message;
import minibroker.MiniBroker;
import minibroker.Partition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootTest(
    properties = {
      "spring.kafka.consumer.auto-offset-reset=earliest",
      // Each must be overridden.
      "spring.kafka.producer.bootstrap-servers=not an address",
      "spring.kafka.consumer.properties[bootstrap.servers]=not an address",
    })
@MiniBroker(topics = "parcels", shortWaits = true, reportProcessed = true)
class ListenersTest {
  static final Set<Shop> instances = new HashSet<>();
  @Autowired Shop shop;
  @Autowired KafkaTemplate<String, String> template;

  @BeforeEach
  void clear() {
    shop.orders.clear();
    instances.add(shop);
  }

  @RepeatedTest(3)
  void oneContextHasAFreshClusterInEachTest(Cluster kafka) {
    assertThat(template.send("orders", 1, "key", "a").join().getRecordMetadata().offset()).isZero();
    kafka.eventually(drained("shop"));

    assertThat(shop.orders).containsExactly("a");
    assertThat(instances).hasSize(1);
    assertThat(kafka.timeline()).contains("shop-0 joined").doesNotContain("audit");
    kafka.requireProcessedExactlyOnce("shop");
  }

  @Nested
  @MiniBroker(brokers = 1, topics = "parcels:4", shortWaits = true, reportProcessed = true)
  class WithOtherClusterOptions {
    @Test
    void theContextIsTheSame(Cluster kafka) {
      assertThat(instances).hasSize(1);
      assertThat(kafka.records(new Partition("parcels", 3))).isEmpty();
    }
  }

  @Test
  void theCheckerSeesADuplicate(Cluster kafka) {
    kafka.when(aboutToCommit("shop", new Partition("orders", 0), 0)).then(evictMember());
    kafka.topic("orders").append(Message.of("a").withPartition(0));
    kafka.eventually(drained("shop"));

    assertThat(shop.orders).containsExactly("a", "a");
    assertThatThrownBy(() -> kafka.requireProcessedExactlyOnce("shop"))
        .hasMessageStartingWith("duplicate_processing");
  }

  @Test
  void aRecordThatTheErrorHandlerSkipsIsNotLost(Cluster kafka) {
    kafka.topic("orders").append("a", "poison", "b");
    kafka.topic("parcels").append("a", "poison", "b");
    kafka.eventually(drained("shop"));
    kafka.eventually(drained("packing"));
    kafka.topic("parcels").append("c", "bomb");
    kafka.eventually(drained("packing"));

    kafka.requireProcessedExactlyOnce("shop");
    kafka.requireProcessedExactlyOnce("packing");
  }

  @Test
  void aCrashLosesNothing(Explorer explorer) {
    String summary =
        explorer
            .faults(Fault.CRASH)
            .runs(6)
            .run(
                kafka -> {
                  kafka.topic("orders").append(Message.of("a").withPartition(0));
                  kafka.eventually(drained("shop"));
                  kafka.report("shop").require("lost_processing");
                });
    assertThat(summary).doesNotContain(" 0 passed");
  }
}
