package bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import minibroker.Cluster;
import minibroker.MiniBroker;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.annotation.DirtiesContext.ClassMode;

/** The tests that {@link Main} times. */
final class Suites {
  static final int PLAIN_TESTS = 500;
  static final int SPRING_TESTS = 20;

  private Suites() {}

  static class Empty {
    @RepeatedTest(PLAIN_TESTS)
    void doesNothing() {}
  }

  @MiniBroker
  static class WithACluster {
    @RepeatedTest(PLAIN_TESTS)
    void createsATopic(Cluster kafka) {
      kafka.createTopic("orders");
    }
  }

  @SpringBootConfiguration
  @EnableAutoConfiguration
  static class Service {
    final BlockingQueue<String> orders = new LinkedBlockingQueue<>();

    @KafkaListener(topics = "orders", groupId = "billing")
    void onOrder(String order) {
      orders.add(order);
    }
  }

  @SpringBootTest(
      classes = Service.class,
      properties = {
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.main.banner-mode=off"
      })
  abstract static class RoundTrips {
    @Autowired Service service;
    @Autowired KafkaTemplate<String, String> template;

    @RepeatedTest(SPRING_TESTS)
    void theListenerGetsARecord(RepetitionInfo repetition) throws InterruptedException {
      String order = "order-" + repetition.getCurrentRepetition();
      template.send("orders", order);
      assertThat(service.orders.poll(60, TimeUnit.SECONDS)).isEqualTo(order);
    }
  }

  /** The JVM and Spring, with no broker and nothing sent. */
  @SpringBootTest(
      classes = Service.class,
      properties = {"spring.kafka.listener.auto-startup=false", "spring.main.banner-mode=off"})
  static class Floor {
    @RepeatedTest(SPRING_TESTS)
    void doesNothing() {}
  }

  @MiniBroker(brokers = 1, topics = "orders")
  static class Ours extends RoundTrips {}

  @EmbeddedKafka(topics = "orders", partitions = 1)
  static class EmbeddedShared extends RoundTrips {}

  @EmbeddedKafka(topics = "orders", partitions = 1)
  @DirtiesContext(classMode = ClassMode.AFTER_EACH_TEST_METHOD)
  static class EmbeddedFresh extends RoundTrips {}
}
