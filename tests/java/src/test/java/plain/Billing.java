package plain;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import minibroker.Cluster;
import minibroker.Instances.Instance;
import minibroker.Partition;
import minibroker.Service;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** An at-least-once consumer of "orders". */
final class Billing implements Service {
  final List<String> charged = new CopyOnWriteArrayList<>();
  private final Cluster kafka;
  private final Instance instance;

  Billing(Cluster kafka) {
    this(kafka, new Instance("billing-1", kafka.bootstrap()));
  }

  Billing(Cluster kafka, Instance instance) {
    this.kafka = kafka;
    this.instance = instance;
  }

  @Override
  public void run(BooleanSupplier stopping) {
    Map<String, Object> config = kafka.clientConfig(instance.name());
    config.put("bootstrap.servers", instance.bootstrap());
    config.putAll(
        Map.of(
            "group.id", "billing", "auto.offset.reset", "earliest", "enable.auto.commit", false));
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("orders"));
      while (!stopping.getAsBoolean()) {
        ConsumerRecords<String, String> orders = consumer.poll(Duration.ofMillis(10));
        orders.forEach(this::charge);
        try {
          if (!orders.isEmpty()) {
            consumer.commitSync();
          }
        } catch (CommitFailedException | RebalanceInProgressException refused) {
          // The next owner gets these orders again.
        }
      }
    }
  }

  private void charge(ConsumerRecord<String, String> order) {
    Partition partition = new Partition(order.topic(), order.partition());
    kafka.process(
        "billing", partition, order.offset(), instance.name(), () -> charged.add(order.value()));
  }
}
