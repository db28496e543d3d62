package payments;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.stereotype.Component;

/** Charges each order once. If the gateway fails, the order waits in a retry topic. */
@Component
public class PaymentListener {
  /** How the listener recognises an order that it has charged. */
  public enum Identity {
    /**
     * The bug. A record that is delivered again has the same position, but its copy in the retry
     * topic has another. If both come, both are charged.
     */
    POSITION,
    /** The fix. */
    ORDER,
  }

  private final Gateway gateway;
  private final Receipts receipts;
  private final Identity identity;

  PaymentListener(
      Gateway gateway, Receipts receipts, @Value("${payments.identity}") Identity identity) {
    this.gateway = gateway;
    this.receipts = receipts;
    this.identity = identity;
  }

  @RetryableTopic(attempts = "3", backOff = @BackOff(delay = 10))
  @KafkaListener(topics = "payments", groupId = "payments")
  synchronized void onPayment(ConsumerRecord<String, String> record) {
    String order = record.value();
    String position = record.topic() + "/" + record.partition() + "@" + record.offset();
    String id = identity == Identity.ORDER ? order : position;
    if (!receipts.has(id)) {
      gateway.charge(order);
      receipts.add(id);
    }
  }
}
