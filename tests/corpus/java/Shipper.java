import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** Publishes a shipment for each order, at least once. It pauses while Kafka is unhealthy. */
final class Shipper {
  private final Consumer<String, String> consumer = Service.consumerOfOrders("shipper");
  private final Producer<String, String> producer = Service.producer(Map.of());
  private final Admin admin = Admin.create(Service.config(Map.of()));
  private final Map<TopicPartition, List<Integer>> firstReplicas = new HashMap<>();
  private volatile boolean healthy = true;
  private boolean mustCommit;

  public static void main(String[] arguments) throws InterruptedException {
    Service.start(
        arguments,
        "under_replicated_is_fatal",
        "replicas_pinned_at_start",
        "commit_error_is_fatal");
    new Shipper().run();
  }

  private void run() throws InterruptedException {
    checkHealth();
    Executors.newSingleThreadScheduledExecutor()
        .scheduleWithFixedDelay(this::checkHealth, 500, 500, TimeUnit.MILLISECONDS);
    while (!Service.stopping) {
      if (healthy) {
        consumer.resume(consumer.paused());
      } else {
        consumer.pause(consumer.assignment());
      }
      ship(consumer.poll(Duration.ofMillis(200)));
      if (mustCommit) {
        mustCommit = false;
        consumer.commitAsync((offsets, error) -> onCommit(error));
      }
    }
    consumer.close();
  }

  private void ship(ConsumerRecords<String, String> orders) throws InterruptedException {
    List<Future<?>> sends = new ArrayList<>();
    for (var order : orders) {
      sends.add(producer.send(new ProducerRecord<>("shipments", order.key(), order.value())));
    }
    try {
      for (var send : sends) {
        send.get();
        mustCommit = true;
      }
    } catch (ExecutionException error) {
      System.err.println(error);
      for (var partition : orders.partitions()) {
        consumer.seek(partition, orders.records(partition).get(0).offset());
      }
    }
  }

  private void onCommit(Exception error) {
    if (error == null) {
      return;
    }
    if (Service.has("commit_error_is_fatal")) {
      Service.fail(error);
    }
    mustCommit = true;
  }

  private void checkHealth() {
    try {
      boolean all = true;
      var topics = admin.describeTopics(List.of("orders", "shipments")).allTopicNames().get();
      for (var topic : topics.values()) {
        for (var partition : topic.partitions()) {
          all &= isHealthy(new TopicPartition(topic.name(), partition.partition()), partition);
        }
      }
      healthy = all;
    } catch (ExecutionException | InterruptedException error) {
      System.err.println(error);
    }
  }

  private boolean isHealthy(TopicPartition name, TopicPartitionInfo partition) {
    if (Service.has("under_replicated_is_fatal")
        && partition.isr().size() < partition.replicas().size()) {
      Service.fail(new IllegalStateException(name + " is under-replicated"));
    }
    if (Service.has("replicas_pinned_at_start")) {
      firstReplicas.putIfAbsent(name, idsOf(partition.replicas()));
      return idsOf(partition.isr()).containsAll(firstReplicas.get(name));
    }
    return partition.leader() != null;
  }

  private static List<Integer> idsOf(List<Node> nodes) {
    return nodes.stream().map(Node::id).toList();
  }
}
