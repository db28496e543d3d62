import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiMessageType;

/** Oracle SEED [PATTERN]: plays the scripts, or those whose title has the pattern. */
public final class Oracle {
  static final Path HOME = Path.of("tests/oracle");
  private static final Path PROGRAMS = Path.of("build/debug/bin");
  private static final Path RESULTS = Path.of("build/conformance");
  private static final int SCRIPTS_AT_ONCE = 8;

  /** Given to both clusters, to bring limits within a script's reach and fix our heartbeat interval. */
  private static final Map<String, String> SETTINGS = Map.ofEntries(
      Map.entry("group.consumer.assignment.interval.ms", "0"),
      Map.entry("group.consumer.heartbeat.interval.ms", "5000"),
      Map.entry("group.consumer.max.session.timeout.ms", "600000"),
      Map.entry("group.consumer.max.size", "5"),
      Map.entry("group.consumer.session.timeout.ms", "600000"),
      Map.entry("group.max.size", "5"),
      Map.entry("group.min.session.timeout.ms", "1000"),
      Map.entry("group.share.assignment.interval.ms", "0"),
      Map.entry("group.share.heartbeat.interval.ms", "5000"),
      Map.entry("group.share.max.record.lock.duration.ms", "600000"),
      Map.entry("group.share.max.session.timeout.ms", "600000"),
      Map.entry("group.share.max.size", "3"),
      Map.entry("group.share.min.record.lock.duration.ms", "1000"),
      Map.entry("group.share.record.lock.duration.ms", "600000"),
      Map.entry("group.share.session.timeout.ms", "600000"),
      Map.entry("share.coordinator.state.topic.min.isr", "1"),
      Map.entry("share.coordinator.state.topic.num.partitions", "1"),
      Map.entry("share.coordinator.state.topic.replication.factor", "1"));

  private final Requests requests = new Requests();
  private final Map<Coordinator.Partition, Object> locks = new ConcurrentHashMap<>();
  private Findings findings;

  private Oracle() throws Exception {}

  public static void main(String[] arguments) {
    boolean passed = false;
    try {
      passed = new Oracle().run(Long.parseLong(arguments[0]), arguments.length > 1 ? arguments[1] : null);
    } catch (Throwable error) {
      error.printStackTrace();
    }
    System.exit(passed ? 0 : 1);
  }

  private boolean run(long seed, String only) throws Exception {
    try (var ours = startOurs(1, List.of()); var connection = new Connection(ours.port(1), "setup")) {
      findings = new Findings(connection.call(ApiMessageType.API_VERSIONS, 0, Script.parse("")),
                              RESULTS.resolve("oracle-failures.txt"));
    }
    List<Script> scripts = new ArrayList<>(new RandomScripts(seed, findings::served).all());
    try (var files = Files.list(HOME.resolve("cases"))) {
      for (Path file : files.sorted().toList()) scripts.addAll(Script.read(file, findings::served));
    }
    if (scripts.stream().map(Script::title).distinct().count() < scripts.size()) {
      throw new IllegalArgumentException("two cases have the same name");
    }
    if (only != null) scripts.removeIf(script -> !Pattern.compile(only).matcher(script.title()).find());
    if (scripts.isEmpty()) throw new IllegalArgumentException("no script's title has " + only);

    if (!of(scripts, "one").isEmpty() || !of(scripts, "login").isEmpty()) {
      var kafka = startKafka(1);
      play(of(scripts, "one"), kafka, List.of());
      kafka.requireLogin();
      play(of(scripts, "login"), kafka, loginOptions());
    }
    if (!of(scripts, "acls").isEmpty()) {
      var principals = new Principals(of(scripts, "acls"));
      var kafka = startKafka(1, principals.kafkaSettings());
      kafka.requireLogin();
      play(of(scripts, "acls"), kafka, principals.ourOptions());
    }
    if (!of(scripts, "three").isEmpty()) {
      play(of(scripts, "three"), startKafka(3), List.of());
    }
    if (only != null) return findings.passed();

    findings.checkCompleteness(scripts);
    int messages = CodecCheck.run(PROGRAMS.resolve("oracle_messages"), findings);
    System.err.printf("oracle: Kafka's codec read %d of our messages%n", messages);
    if (!findings.passed()) return false;
    Files.writeString(RESULTS.resolve("oracle.json"), findings.summary(scripts).toPrettyString());
    return true;
  }

  /** We read Kafka's own settings for its SASL listener. */
  private static List<String> loginOptions() throws Exception {
    List<String> options = new ArrayList<>(List.of("--user", "alice:secret"));
    RealKafka.read("kafka.properties").forEach((name, value) -> {
      if (name.toString().matches("sasl\\..*|listener\\.name\\..*")) options.addAll(List.of("--config", name + "=" + value));
    });
    return options;
  }

  private static List<Script> of(List<Script> scripts, String setup) {
    return scripts.stream().filter(script -> script.setup().equals(setup)).toList();
  }

  private static RealKafka startKafka(int nodes) throws Exception {
    return startKafka(nodes, Map.of());
  }

  private static RealKafka startKafka(int nodes, Map<String, String> more) throws Exception {
    var settings = RealKafka.read("in_step.properties");
    settings.putAll(SETTINGS);
    settings.putAll(more);
    return new RealKafka(nodes, settings);
  }

  private MiniBroker startOurs(int nodes, List<String> options) throws Exception {
    return new MiniBroker(PROGRAMS.resolve("mini-broker"), nodes, SETTINGS, options, RESULTS.resolve("oracle-mini-broker.log"));
  }

  private void play(List<Script> scripts, RealKafka kafka, List<String> ourOptions) throws Exception {
    if (scripts.isEmpty()) return;
    try (var ours = startOurs(kafka.nodes(), ourOptions)) {
      for (Script.Phase phase : Script.Phase.values()) {
        long started = System.nanoTime();
        var pool = Executors.newFixedThreadPool(phase == Script.Phase.ALONE ? 1 : SCRIPTS_AT_ONCE);
        var runs = scripts.stream().filter(script -> script.phase() == phase)
            .map(script -> pool.submit(() -> play(script, kafka, ours))).toList();
        for (var run : runs) run.get();
        pool.shutdown();
        if (runs.isEmpty()) continue;
        System.err.printf("oracle: played %d scripts of setup %s, phase %s, in %d s%n", runs.size(),
                          scripts.get(0).setup(), phase, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started));
      }
    }
  }

  private void play(Script script, RealKafka kafka, Cluster ours) {
    var run = new Run(script, kafka, ours, requests, findings);
    if (script.phase() != Script.Phase.MOVES_COORDINATORS) {
      run.play();
      return;
    }
    synchronized (lock(script.coordinator(Coordinator.Kind.GROUP))) {
      synchronized (lock(script.coordinator(Coordinator.Kind.TRANSACTION))) {
        run.play();
      }
    }
  }

  private Object lock(Coordinator coordinator) {
    return locks.computeIfAbsent(coordinator.partition(), unused -> new Object());
  }
}
