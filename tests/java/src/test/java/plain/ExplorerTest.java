package plain;

import static minibroker.Conditions.drained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.Fault;
import minibroker.MiniBroker;
import org.junit.jupiter.api.Test;

@MiniBroker(topics = "orders")
class ExplorerTest {
  static Billing bill(Cluster kafka) {
    kafka.topic("orders").append("a");
    Billing billing = new Billing(kafka);
    kafka.spawn(billing);
    kafka.eventually(drained("billing"));
    return billing;
  }

  static void chargesOnce(Cluster kafka) {
    assertThat(bill(kafka).charged).containsExactly("a");
  }

  @Test
  void aProblemComesWithItsRuleInJavaAndReplays(Explorer explorer) {
    String text =
        catchThrowable(
                () -> explorer.faults(Fault.EVICTION).maxFailures(1).run(ExplorerTest::chargesOnce))
            .getMessage();
    assertThat(text)
        .containsPattern("ExplorerTest.java:\\d+")
        .contains("kafka.when(Points.", "Actions.evictMember(");

    Matcher replay = Pattern.compile("replay\\(Path.of\\(\"(.*)\"").matcher(text);
    assertThat(replay.find()).isTrue();
    Explorer again = explorer.replay(Path.of(replay.group(1)));
    assertThatThrownBy(() -> again.run(ExplorerTest::chargesOnce))
        .hasMessageContaining("[\"a\", \"a\"]");
  }

  @Test
  void aCrashedThreadStartsAgain(Explorer explorer) {
    String summary = explorer.faults(Fault.CRASH).runs(3).run(kafka -> bill(kafka).charged.get(0));
    assertThat(summary).contains("3 passed");
  }

  @Test
  void whatACrashedThreadThrowsFailsNothing(Explorer explorer) {
    Explorer.Body body =
        kafka -> {
          AtomicBoolean isDone = new AtomicBoolean();
          kafka.topic("orders").append("a");
          kafka.spawn(
              stopping -> {
                new Billing(kafka).run(stopping);
                if (!isDone.get()) {
                  throw new IllegalStateException("cut off");
                }
              });
          kafka.eventually(drained("billing"));
          isDone.set(true);
        };
    assertThat(explorer.faults(Fault.CRASH).runs(2).run(body)).contains("2 passed");
  }

  @Test
  void whatARestartedThreadThrowsFailsTheRun(Explorer explorer) {
    Explorer.Body body =
        kafka -> {
          AtomicBoolean hasRun = new AtomicBoolean();
          kafka.topic("orders").append("a");
          kafka.spawn(
              stopping -> {
                if (hasRun.getAndSet(true)) {
                  throw new IllegalStateException("stale lock");
                }
                new Billing(kafka).run(stopping);
              });
          kafka.eventually(drained("billing"));
        };
    assertThatThrownBy(() -> explorer.faults(Fault.CRASH).maxFailures(1).run(body))
        .hasMessageContaining("stale lock");
  }

  @Test
  void instancesAreRedeployed(Explorer explorer) {
    AtomicInteger starts = new AtomicInteger();
    AtomicInteger runs = new AtomicInteger();
    Explorer.Body body =
        kafka -> {
          runs.incrementAndGet();
          kafka.topic("orders").append("a", "b");
          kafka.spawnInstances(
              "billing",
              1,
              instance -> {
                starts.incrementAndGet();
                return new Billing(kafka, instance);
              });
          kafka.eventually(drained("billing"));
          kafka.report("billing").require("lost_processing");
        };
    explorer.faults(Fault.REDEPLOY).runs(2).run(body);
    assertThat(starts).hasValueGreaterThan(runs.get());
  }

  @Test
  void aBodyThatFailsByItselfFails(Explorer explorer) {
    assertThatThrownBy(() -> explorer.run(kafka -> Integer.parseInt("x")))
        .hasMessageContaining("NumberFormatException");
  }

  @Test
  void aBadOptionIsNamed(Explorer explorer) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> explorer.runs(-1).run(kafka -> {}))
        .withMessageContaining("--runs");
  }
}
