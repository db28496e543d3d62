import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.controller.BrokerIdAndEpoch;

/**
 * Apache Kafka in KRaft mode. The nodes run in this JVM, so they end with it, share its warm-up,
 * and can be asked how far they have read the metadata log. A single node is its own controller.
 * Three nodes get a separate one, so that any two of them can stop.
 */
final class RealKafka implements Cluster {
  private static final int SEPARATE_CONTROLLER = 100;

  private final Path folder;
  private final int nodes;
  private final int controller;
  private final Map<?, ?> settings;
  private final List<Integer> ports;
  private final String clusterId = Uuid.randomUuid().toString();
  private final Map<Integer, KafkaRaftServer> running = new ConcurrentHashMap<>();
  /** The replicas of the internal partitions that a script has changed, with the leader first. */
  private final Map<Coordinator.Partition, List<Integer>> moved = new ConcurrentHashMap<>();
  private final OffsetClock clock;
  private boolean wantsLogin;

  RealKafka(int nodes, Map<?, ?> settings) throws Exception {
    folder = Files.createTempDirectory("kafka");
    this.nodes = nodes;
    this.settings = settings;
    controller = nodes == 1 ? 1 : SEPARATE_CONTROLLER;
    ports = freePorts(nodes + 2);
    if (nodes > 1) launch(controller);
    for (int node = 1; node <= nodes; ++node) launch(node);
    createInternalTopics();
    awaitCoordinators();
    clock = nodes == 1 ? new OffsetClock(running.get(1)) : null;
  }

  @Override
  public String name() {
    return "Kafka";
  }

  @Override
  public int nodes() {
    return nodes;
  }

  @Override
  public int port(int node) {
    return wantsLogin ? saslPort() : ports.get(node);
  }

  /** From now on, `port` is the listener with SASL. Only a single node has one. */
  void requireLogin() {
    wantsLogin = true;
  }

  @Override
  public void start(int node) throws Exception {
    launch(node);
    awaitCoordinators();
  }

  private void launch(int node) throws Exception {
    Properties properties = properties(node);
    Path file = folder.resolve(node + ".properties");
    if (Files.exists(file)) endSession(node);
    else format(properties, file);
    var server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
    server.startup();
    running.put(node, server);
    awaitMetadata();
  }

  @Override
  public void stop(int node) throws Exception {
    KafkaRaftServer server = running.remove(node);
    server.shutdown();
    server.awaitShutdown();
    moved.replaceAll((partition, replicas) -> replicas.get(0) == node ? List.of(replicas.get(1), node) : replicas);
    awaitCoordinators();
  }

  int nodeOf(Coordinator coordinator) {
    return moved.getOrDefault(coordinator.partition(), List.of(coordinator.firstNode(nodes))).get(0);
  }

  @Override
  public void move(Coordinator coordinator, int node) throws Exception {
    int former = nodeOf(coordinator);
    reassign(coordinator, List.of(node));
    if (node == coordinator.firstNode(nodes)) moved.remove(coordinator.partition());
    awaitAnswer(coordinator, node, "NONE");
    if (former != node) awaitAnswer(coordinator, former, "NOT_COORDINATOR");
  }

  @Override
  public void replicate(Coordinator coordinator) throws Exception {
    reassign(coordinator, List.of(nodeOf(coordinator), nodeOf(coordinator) % nodes + 1));
  }

  @Override
  public void advance(Duration time) {
    if (clock == null) throw new IllegalArgumentException("advance needs setup one");
    clock.advance(time);
  }

  @Override
  public void awaitMetadata() throws Exception {
    long last = internals(running.get(controller)).raftManager().client().logEndOffset() - 1;
    for (KafkaRaftServer server : running.values()) {
      var loader = internals(server).loader();
      Waiting.until("a node has applied the metadata log", () -> loader.lastAppliedOffset() >= last);
    }
  }

  private int saslPort() {
    return ports.get(nodes + 1);
  }

  /** The controller would refuse a node that comes back before its long session has run out. */
  private void endSession(int node) throws ReflectiveOperationException {
    var sessions = (Map<?, ?>) Private.get(running.get(controller), "controller", "controller", "clusterControl",
                                           "heartbeatManager", "tracker", "contactTimes");
    sessions.keySet().removeIf(session -> ((BrokerIdAndEpoch) session).id() == node);
  }

  private static SharedServer internals(KafkaRaftServer server) throws ReflectiveOperationException {
    return (SharedServer) Private.get(server, "sharedServer");
  }

  static Properties read(String file) throws IOException {
    var properties = new Properties();
    try (var text = Files.newBufferedReader(Oracle.HOME.resolve(file))) {
      properties.load(text);
    }
    return properties;
  }

  private Properties properties(int node) throws IOException {
    Properties properties = read("kafka.properties");
    properties.putAll(settings);
    List<String> roles = new ArrayList<>();
    List<String> listeners = new ArrayList<>();
    if (node != SEPARATE_CONTROLLER) {
      roles.add("broker");
      listeners.add("PLAINTEXT://127.0.0.1:" + port(node));
    }
    if (nodes == 1) listeners.add("SASL_PLAINTEXT://127.0.0.1:" + saslPort());
    if (node == controller) {
      roles.add("controller");
      listeners.add("CONTROLLER://127.0.0.1:" + ports.get(0));
    }
    properties.put("node.id", Integer.toString(node));
    properties.put("process.roles", String.join(",", roles));
    properties.put("listeners", String.join(",", listeners));
    properties.put("controller.quorum.voters", controller + "@127.0.0.1:" + ports.get(0));
    properties.put("log.dirs", folder.resolve("data" + node).toString());
    return properties;
  }

  private void format(Properties properties, Path file) throws IOException {
    try (var text = Files.newBufferedWriter(file)) {
      properties.store(text, null);
    }
    String[] arguments = {"format", "--cluster-id", clusterId, "--config", file.toString(),
        "--add-scram", "SCRAM-SHA-256=[name=alice,password=secret]",
        "--add-scram", "SCRAM-SHA-512=[name=alice,password=secret]"};
    if (StorageTool.execute(arguments, new PrintStream(OutputStream.nullOutputStream())) != 0) {
      throw new IOException("Kafka could not format its storage");
    }
  }

  /** Kafka would create the internal topics on first use, and put their leaders anywhere. */
  private void createInternalTopics() throws Exception {
    List<String> layout = new ArrayList<>();
    for (int index = 0; index < Coordinator.PARTITIONS; ++index) {
      layout.add("{partitionIndex: %d, brokerIds: [%d]}".formatted(index, index % nodes + 1));
    }
    for (Coordinator.Kind kind : Coordinator.Kind.values()) {
      administer(ApiMessageType.CREATE_TOPICS, 7,
          "topics: [{name: %s, numPartitions: -1, replicationFactor: -1, assignments: %s}]".formatted(kind.topic, layout));
    }
  }

  private void reassign(Coordinator coordinator, List<Integer> replicas) throws Exception {
    Coordinator.Partition partition = coordinator.partition();
    administer(ApiMessageType.ALTER_PARTITION_REASSIGNMENTS, 0,
        "timeoutMs: 60000, topics: [{name: %s, partitions: [{partitionIndex: %d, replicas: %s}]}]"
            .formatted(partition.topic(), partition.index(), replicas));
    String question = "timeoutMs: 60000, topics: [{name: %s, partitionIndexes: [%d]}]"
        .formatted(partition.topic(), partition.index());
    Waiting.until("the internal partition has moved",
        () -> administer(ApiMessageType.LIST_PARTITION_REASSIGNMENTS, 0, question).get("topics").isEmpty());
    moved.put(partition, replicas);
    awaitMetadata();
  }

  private JsonNode administer(ApiMessageType api, int version, String fields) throws Exception {
    try (var admin = new Connection(port(Collections.min(running.keySet())), "setup")) {
      JsonNode reply = admin.call(api, version, Script.parse(fields));
      if (!Replies.errors(reply).isEmpty()) throw new IOException("Kafka refuses " + fields + ": " + reply);
      return reply;
    }
  }

  /** Waits until each coordinator on a running node has loaded. */
  private void awaitCoordinators() throws Exception {
    awaitMetadata();
    for (Coordinator.Kind kind : Coordinator.Kind.values()) {
      for (int index = 0; index < Coordinator.PARTITIONS; ++index) {
        // Consecutive hashes reach every partition.
        var coordinator = new Coordinator(kind, "s0-" + Character.toString(200 + index));
        if (running.containsKey(nodeOf(coordinator))) awaitAnswer(coordinator, nodeOf(coordinator), "NONE");
      }
    }
    for (int node = 1; node <= nodes; ++node) {
      if (!running.containsKey(node)) continue;
      try (var connection = new Connection(port(node), "setup")) {
        Waiting.until("a node has producer ids to give", () -> Replies.errors(
            connection.call(ApiMessageType.INIT_PRODUCER_ID, 0, Script.parse("transactionalId: null"))).isEmpty());
      }
    }
  }

  private void awaitAnswer(Coordinator coordinator, int node, String error) throws Exception {
    boolean group = coordinator.kind() == Coordinator.Kind.GROUP;
    var api = group ? ApiMessageType.DESCRIBE_GROUPS : ApiMessageType.DESCRIBE_TRANSACTIONS;
    JsonNode question = Script.parse((group ? "groups" : "transactionalIds") + ": [" + coordinator.key() + "]");
    try (var connection = new Connection(port(node), "setup")) {
      Waiting.until("node %d answers %s for %s".formatted(node, error, coordinator), () -> {
        Set<String> errors = Replies.errors(connection.call(api, 0, question));
        errors.remove("TRANSACTIONAL_ID_NOT_FOUND");
        return error.equals("NONE") ? errors.isEmpty() : errors.contains(error);
      });
    }
  }

  private static List<Integer> freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    while (sockets.size() < count) sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    List<Integer> ports = sockets.stream().map(ServerSocket::getLocalPort).toList();
    for (ServerSocket socket : sockets) socket.close();
    return ports;
  }
}
