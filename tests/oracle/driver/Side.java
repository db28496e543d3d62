import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.ApiMessageType;

/** One script's clients on one cluster. Requests come in, and replies go out, in masked form. */
final class Side implements AutoCloseable {
  /** A client has one connection to each node. */
  record Route(String client, int node) {}

  private static final Set<ApiMessageType> ENDS_TRANSACTIONS =
      EnumSet.of(ApiMessageType.END_TXN, ApiMessageType.INIT_PRODUCER_ID);

  final Cluster cluster;
  final Masks masks;
  private final String setup;
  private final Set<Integer> stopped = new HashSet<>();
  private final Set<Coordinator> moved = new HashSet<>();
  private final Map<Route, Connection> connections = new HashMap<>();

  Side(Cluster cluster, String prefix, String setup) {
    this.setup = setup;
    this.cluster = cluster;
    masks = new Masks(cluster, prefix);
  }

  void send(Route route, ApiMessageType api, int version, JsonNode request) throws Exception {
    if (!connections.containsKey(route) || connections.get(route).isClosed()) connect(route);
    connections.get(route).send(api, version, masks.unmask("", request));
  }

  JsonNode receive(Route route) throws Exception {
    return masks.mask(route.client(), "", connections.get(route).receive());
  }

  /** For a request that wants no reply. */
  JsonNode receiveNothing(Route route) throws Exception {
    return connections.get(route).ping() ? Connection.SILENT : Connection.CLOSED;
  }

  JsonNode receiveIfAnswered(Route route, String group) throws Exception {
    // The first round trip ends after the request was read. The others queue up behind it, on the
    // coordinator too.
    Connection observer = observer(route.node());
    observer.ping();
    isEmpty(route, group);
    observer.ping();
    return connections.get(route).hasReply() ? receive(route) : Connection.PARKED;
  }

  boolean isEmpty(Route route, String group) throws Exception {
    JsonNode question = masks.unmask("", Script.parse("groups: ['" + group + "']"));
    return observer(route.node()).call(ApiMessageType.DESCRIBE_GROUPS, 0, question)
        .findPath("groupState").asText().equals("Empty");
  }

  /** Waits for what a request set off in the background: new metadata, or transaction markers. */
  void settle(Route route, ApiMessageType api, JsonNode request) throws Exception {
    cluster.awaitMetadata();
    if (!ENDS_TRANSACTIONS.contains(api) || !request.hasNonNull("transactionalId")) return;
    JsonNode question = masks.unmask("", Script.parse("transactionalIds: [" + request.get("transactionalId") + "]"));
    Waiting.until("the transaction's markers are written", () ->
        !observer(route.node()).call(ApiMessageType.DESCRIBE_TRANSACTIONS, 0, question)
            .findPath("transactionState").asText().startsWith("Prepare"));
  }

  void stop(int node) throws Exception {
    for (var entry : connections.entrySet()) {
      if (entry.getKey().node() == node) entry.getValue().close();
    }
    cluster.stop(node);
    stopped.add(node);
  }

  void start(int node) throws Exception {
    cluster.start(node);
    stopped.remove(node);
  }

  void move(Coordinator coordinator, int node) throws Exception {
    moved.add(coordinator);
    cluster.move(coordinator, node);
  }

  /** The next node takes the coordinator over. */
  void restart(Coordinator coordinator, int node) throws Exception {
    moved.add(coordinator);
    cluster.replicate(coordinator);
    stop(node);
    start(node);
  }

  /** Puts nodes and coordinators back for the next script. */
  @Override
  public void close() throws Exception {
    for (Connection connection : connections.values()) connection.close();
    for (int node : stopped) cluster.start(node);
    for (Coordinator coordinator : moved) cluster.move(coordinator, coordinator.firstNode(cluster.nodes()));
  }

  private Connection observer(int node) throws Exception {
    var route = new Route("observer", node);
    if (!connections.containsKey(route) || connections.get(route).isClosed()) connect(route);
    return connections.get(route);
  }

  /** The round trip makes sure that the node is reading this connection before order matters. */
  private void connect(Route route) throws Exception {
    var connection = new Connection(cluster.port(route.node()), route.client());
    connections.put(route, connection);
    if (setup.equals("acls")) Principals.logIn(connection, route.client(), masks);
    if (!setup.equals("login")) connection.ping();
  }
}
