package plain;

import static minibroker.Actions.evictMember;
import static minibroker.Actions.moveLeader;
import static minibroker.Conditions.drained;
import static minibroker.Points.aboutToCommit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.MiniBroker;
import minibroker.Partition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs tests that must fail, and reads what their user would see. */
class FailureTest {
  @MiniBroker(topics = "orders", timeoutSeconds = 1)
  @EnabledIf("isAskedFor")
  static class Failing {
    static boolean isAskedFor(ExtensionContext context) {
      return context.getConfigurationParameter("failing").isPresent();
    }

    @Test
    void assertion(Cluster kafka) {
      kafka.topic("orders").append("a");
      throw new AssertionError("my own words");
    }

    @Test
    void unfiredRule(Cluster kafka) {
      kafka.when(aboutToCommit("billing")).then(evictMember());
    }

    @Test
    void ruleWithoutThen(Cluster kafka) {
      kafka.when(aboutToCommit("billing")).times(2);
    }

    @Test
    @MiniBroker
    @Timeout(value = 100, unit = TimeUnit.MILLISECONDS)
    void junitTimeout(Cluster kafka) {
      kafka.eventually(drained("billing"));
    }

    @Test
    @MiniBroker
    @Timeout(value = 1, unit = TimeUnit.SECONDS)
    void junitTimeoutInJoin(Cluster kafka) {
      kafka.spawnProcess("sleeper", List.of("sleep", "600")).join();
    }

    @Test
    void idleExplorer(Explorer explorer) {
      explorer.runs(1);
    }

    @Test
    void misspeltKind(Cluster kafka) {
      kafka.history("comitted");
    }

    @Test
    void deafThread(Cluster kafka) {
      kafka.spawn(stopping -> Thread.currentThread().join());
    }

    @Test
    void guard(Cluster kafka) {
      kafka.guard(() -> kafka.perform(moveLeader(new Partition("orders", 0))));
    }

    @Test
    void thread(Cluster kafka) {
      kafka.spawn(
          stopping -> {
            throw new IllegalStateException("the service broke");
          });
    }

    @Test
    @MiniBroker
    void process(Cluster kafka) {
      kafka.spawnProcess("job", List.of("sh", "-c", "echo last words; exit 3")).join();
    }

    @Test
    void poll(Cluster kafka) {
      kafka.eventually("the moon", () -> false);
    }

    @Test
    @MiniBroker(topics = "orders:many")
    void badOption(Cluster kafka) {}

    @Test
    void assumption(Cluster kafka) {
      kafka.when(aboutToCommit("billing")).then(evictMember());
      assumeTrue(false);
    }
  }

  static TestExecutionSummary run(String method) {
    Class<?> parameter = method.endsWith("Explorer") ? Explorer.class : Cluster.class;
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectMethod(Failing.class, method, parameter))
                .configurationParameter("failing", "true")
                .build(),
            listener);
    return listener.getSummary();
  }

  static String failureOf(String method) {
    List<TestExecutionSummary.Failure> failures = run(method).getFailures();
    assertThat(failures).hasSize(1);
    StringWriter text = new StringWriter();
    failures.get(0).getException().printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  @Test
  void aFailedTestShowsItsTimelineAndSavesItsPage() {
    String text = failureOf("assertion");
    assertThat(text).containsSubsequence("my own words", "Timeline:", "appended record 0");
    String line = text.lines().filter(l -> l.contains("Artifacts: ")).findFirst().orElseThrow();
    Path folder = Path.of(line.split(": ", 2)[1]);
    assertThat(folder.resolve("timeline.html")).content().contains("my own words");
  }

  @Test
  void aRuleThatNeverFiresFailsAtItsLine() {
    assertThat(failureOf("unfiredRule"))
        .containsPattern("FailureTest.java:\\d+: Rule 1")
        .containsOnlyOnce("Timeline:");
  }

  @Test
  void aRuleWithoutActionsFailsAtItsLine() {
    assertThat(failureOf("ruleWithoutThen")).containsPattern("FailureTest.java:\\d+ does nothing");
  }

  @Test
  void junitsTimeoutEndsAWait() {
    assertThat(failureOf("junitTimeout")).contains("interrupted while waiting", "Timeline:");
    assertThat(failureOf("junitTimeoutInJoin")).contains("interrupted while waiting");
  }

  @Test
  void whatWouldCheckNothingFails() {
    assertThat(failureOf("idleExplorer")).contains("never calls its run method");
    assertThat(failureOf("misspeltKind")).contains("the kinds are");
  }

  @Test
  void aThreadThatDoesNotStopIsNamedByItsOwnLine() {
    assertThat(failureOf("deafThread"))
        .containsPattern("CheckFailed: Timed out .* at FailureTest.java:\\d+ to end");
  }

  @Test
  void aGuardFails() {
    assertThat(failureOf("guard")).contains("orders/0");
  }

  @Test
  void whatWasSpawnedFailsTheTest() {
    assertThat(failureOf("thread")).contains("IllegalStateException: the service broke");
    assertThat(failureOf("process")).contains("process job", "3", "last words");
  }

  @Test
  void aPollTimesOut() {
    assertThat(failureOf("poll")).contains("waiting for the moon");
  }

  @Test
  void aBadOptionIsNamed() {
    assertThat(failureOf("badOption")).contains("--topic", "many");
  }

  @Test
  void aSkippedTestMakesNoLastChecks() {
    assertThat(run("assumption").getTestsAbortedCount()).isEqualTo(1);
  }
}
