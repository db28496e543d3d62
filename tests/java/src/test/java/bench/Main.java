package bench;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import minibroker.Cluster;
import minibroker.Setup;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** For ./dev bench java. With a suite's name, it only runs that suite. */
final class Main {
  private static final int ROUNDS = 5;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 1) {
      run(Class.forName(arguments[0]));
    } else {
      readiness();
      costOfACluster();
      springSuites();
    }
    System.exit(0);
  }

  private static void readiness() throws Exception {
    List<Double> ours = startTimes(() -> Cluster.launch(new Setup().brokers(1).topics("orders")));
    List<Double> theirs =
        startTimes(
            () -> {
              EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 1, "orders");
              broker.afterPropertiesSet();
              return broker::destroy;
            });
    System.out.println("One node with a topic is ready (ours, @EmbeddedKafka's, ratio):");
    compare("the first in a JVM", ours.remove(0), theirs.remove(0));
    compare("median of the next " + ROUNDS, median(ours), median(theirs));
  }

  private static List<Double> startTimes(Callable<AutoCloseable> start) throws Exception {
    List<Double> times = new ArrayList<>();
    for (int round = 0; round <= ROUNDS; round++) {
      long started = System.nanoTime();
      AutoCloseable cluster = start.call();
      times.add(millisecondsSince(started));
      cluster.close();
    }
    return times;
  }

  private static void costOfACluster() {
    List<Double> costs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      costs.add((run(Suites.WithACluster.class) - run(Suites.Empty.class)) / Suites.PLAIN_TESTS);
    }
    System.out.printf(
        "A fresh cluster of three nodes adds %.1f ms to a JUnit test (%.1f ms in the first"
            + " round).%n",
        median(costs), costs.get(0));
  }

  private static void springSuites() throws Exception {
    System.out.printf(
        "A Spring suite of %d tests, from the JVM's start to its exit (ours, theirs, ratio):%n",
        Suites.SPRING_TESTS);
    double ours = inNewJvm(Suites.Ours.class);
    compare("the floor: empty tests, no broker", ours, inNewJvm(Suites.Floor.class));
    compare("@EmbeddedKafka, one broker for all", ours, inNewJvm(Suites.EmbeddedShared.class));
    compare("@EmbeddedKafka, a fresh one for each", ours, inNewJvm(Suites.EmbeddedFresh.class));
  }

  private static double inNewJvm(Class<?> suite) throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    String classPath = System.getProperty("java.class.path");
    long started = System.nanoTime();
    Process jvm =
        new ProcessBuilder(java, "-cp", classPath, Main.class.getName(), suite.getName())
            .inheritIO()
            .start();
    if (jvm.waitFor() != 0) {
      throw new IllegalStateException(suite + " failed");
    }
    return millisecondsSince(started);
  }

  private static double run(Class<?> suite) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    long started = System.nanoTime();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request().selectors(selectClass(suite)).build(),
            listener);
    double time = millisecondsSince(started);
    TestExecutionSummary summary = listener.getSummary();
    if (summary.getTotalFailureCount() > 0 || summary.getTestsSucceededCount() == 0) {
      summary.printFailuresTo(new PrintWriter(System.err));
      System.exit(1);
    }
    return time;
  }

  private static void compare(String what, double ours, double theirs) {
    System.out.printf("  %-38s %9.1f ms %9.1f ms %7.1f%n", what, ours, theirs, theirs / ours);
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private static double millisecondsSince(long started) {
    return (System.nanoTime() - started) / 1e6;
  }
}
