import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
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
  private boolean wantsLogin;

  RealKafka(int nodes, Map<?, ?> settings) throws Exception {
    folder = Files.createTempDirectory("kafka");
    this.nodes = nodes;
    this.settings = settings;
    controller = nodes == 1 ? 1 : SEPARATE_CONTROLLER;
    ports = freePorts(nodes + 2);
    if (nodes > 1) start(controller);
    for (int node = 1; node <= nodes; ++node) start(node);
    prepareCoordinators();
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
    awaitMetadata();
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
    Object server = ((scala.Option<?>) inside(running.get(controller), "controller")).get();
    var sessions = (Map<?, ?>) inside(server, "controller", "clusterControl", "heartbeatManager", "tracker", "contactTimes");
    sessions.keySet().removeIf(session -> ((BrokerIdAndEpoch) session).id() == node);
  }

  private static SharedServer internals(KafkaRaftServer server) throws ReflectiveOperationException {
    return (SharedServer) inside(server, "sharedServer");
  }

  private static Object inside(Object owner, String... privateFields) throws ReflectiveOperationException {
    Object found = owner;
    for (String name : privateFields) {
      var field = found.getClass().getDeclaredField(name);
      field.setAccessible(true);
      found = field.get(found);
    }
    return found;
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
  private void prepareCoordinators() throws Exception {
    List<String> layout = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    for (int index = 0; index < 50; ++index) {
      layout.add("{partitionIndex: %d, brokerIds: [%d]}".formatted(index, index % nodes + 1));
      keys.add("s0-" + Character.toString(200 + index));  // Consecutive hashes reach every partition.
    }
    try (var admin = new Connection(port(1), "setup")) {
      for (String topic : List.of("__consumer_offsets", "__transaction_state")) {
        JsonNode reply = admin.call(ApiMessageType.CREATE_TOPICS, 7, Script.parse(
            "topics: [{name: %s, numPartitions: -1, replicationFactor: -1, assignments: %s}]"
                .formatted(topic, layout)));
        if (!Replies.errors(reply).isEmpty()) throw new IOException("cannot create " + topic + reply);
      }
    }
    awaitMetadata();
    for (String key : keys) {
      try (var node = new Connection(port(coordinator(key)), "setup")) {
        awaitSuccess(node, ApiMessageType.DESCRIBE_GROUPS, "groups: [" + key + "]");
        awaitSuccess(node, ApiMessageType.INIT_PRODUCER_ID,
                     "transactionTimeoutMs: 1000, transactionalId: " + key);
      }
    }
  }

  private static void awaitSuccess(Connection node, ApiMessageType api, String fields) throws Exception {
    Waiting.until("the coordinators have loaded",
                  () -> Replies.errors(node.call(api, 0, Script.parse(fields))).isEmpty());
  }

  private static List<Integer> freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    while (sockets.size() < count) sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    List<Integer> ports = sockets.stream().map(ServerSocket::getLocalPort).toList();
    for (ServerSocket socket : sockets) socket.close();
    return ports;
  }
}
