import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/** Turns each order into exactly one invoice, with a transaction for each poll. */
final class Invoicer {
  private Invoicer() {}

  public static void main(String[] arguments) throws InterruptedException {
    Service.start(arguments, "offsets_after_transaction", "no_rewind_after_abort", "group_id_only");
    Consumer<String, String> consumer = Service.consumerOfOrders("invoicer");
    while (!Service.stopping) {
      var producer = Service.producer(Map.of("transactional.id", "invoicer-" + Service.INSTANCE));
      try {
        // This also settles the transaction that the last producer left open.
        producer.initTransactions();
        while (!Service.stopping) {
          var orders = consumer.poll(Duration.ofMillis(200));
          if (!orders.isEmpty()) {
            invoice(orders, consumer, producer);
          }
        }
      } catch (KafkaException | IllegalStateException error) {
        System.err.println(error);
        if (!Service.has("no_rewind_after_abort")) {
          // A new consumer starts from what was committed.
          consumer.close();
          consumer = Service.consumerOfOrders("invoicer");
        }
      } finally {
        producer.close(Duration.ZERO);
      }
    }
    consumer.close();
  }

  private static void invoice(
      ConsumerRecords<String, String> orders,
      Consumer<String, String> consumer,
      Producer<String, String> producer)
      throws InterruptedException {
    producer.beginTransaction();
    for (var order : orders) {
      Thread.sleep(5); // Looking up the price.
      producer.send(new ProducerRecord<>("invoices", order.key(), order.value()));
    }
    if (Service.has("offsets_after_transaction")) {
      producer.commitTransaction();
      consumer.commitSync();
    } else {
      producer.sendOffsetsToTransaction(orders.nextOffsets(), groupOf(consumer));
      producer.commitTransaction();
    }
  }

  @SuppressWarnings("removal")
  private static ConsumerGroupMetadata groupOf(Consumer<String, String> consumer) {
    // Without a member and a generation, the coordinator cannot refuse a former owner.
    return Service.has("group_id_only")
        ? new ConsumerGroupMetadata("invoicer")
        : consumer.groupMetadata();
  }
}
