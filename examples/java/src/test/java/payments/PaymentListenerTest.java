package payments;

import static minibroker.Actions.evictMember;
import static minibroker.Conditions.drained;
import static minibroker.Points.aboutToCommit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.Fault;
import minibroker.MiniBroker;
import minibroker.Partition;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.TestPropertySource;

@SpringBootTest
@MiniBroker(topics = "payments", shortWaits = true, reportProcessed = true)
class PaymentListenerTest {
  @Autowired FlakyGateway gateway;
  @Autowired Receipts receipts;

  /** Each run has a fresh cluster, but the same beans, so it begins by clearing them. */
  static void chargesEachOrderOnce(Cluster kafka, FlakyGateway gateway, Receipts receipts) {
    gateway.reset();
    receipts.clear();

    kafka.topic("payments").append("order-1", "order-2");

    kafka.eventually(drained("payments"));
    kafka.eventually(drained("payments-retry"));
    assertThat(gateway.charged()).containsExactlyInAnyOrder("order-1", "order-2");
    kafka.report().require("lost_processing");
  }

  @Test
  void survivesAnEvictionBeforeTheCommit(Cluster kafka) {
    Partition payments = new Partition("payments", 0);
    kafka.when(aboutToCommit("payments", payments, 0)).then(evictMember());

    chargesEachOrderOnce(kafka, gateway, receipts);
    assertThat(kafka.deliveries("payments", payments, 0)).isEqualTo(2);
  }

  @Test
  void survivesOrdinaryFaults(Explorer explorer) {
    explorer.runs(10).run(kafka -> chargesEachOrderOnce(kafka, gateway, receipts));
  }

  @Nested
  @TestPropertySource(properties = "payments.identity=position")
  class WithTheBug {
    @Autowired FlakyGateway gateway;
    @Autowired Receipts receipts;

    @Test
    void passesWhenNothingGoesWrong(Cluster kafka) {
      chargesEachOrderOnce(kafka, gateway, receipts);
    }

    @Test
    void isCaughtByTheExplorer(Explorer explorer) {
      Explorer evictions = explorer.faults(Fault.EVICTION).maxFailures(1);
      assertThatThrownBy(
              () -> evictions.run(kafka -> chargesEachOrderOnce(kafka, gateway, receipts)))
          .hasMessageContainingAll("unexpected", "Actions.evictMember(");
    }
  }
}
