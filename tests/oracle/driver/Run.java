import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiMessageType;

/** Plays one script to both clusters in step, and stops at the first unexplained difference. */
final class Run {
  static final Pattern PREFIX = Pattern.compile("s\\d+-");
  private static final Pattern STEP = Pattern.compile("(?:(\\w+): )?([\\w.]+) ?(.*?)(?: ?=> (.*))?");
  private static final ObjectNode FIRST_VALUES = Script.parse("""
      $topic: $t, $partition: 0, $group: $g, $transaction: $x, $member: "", $instance: null,
      $generation: -1, $session: 0, $assigned: [], $producer: -1, $epoch: -1, $version: null, $node: null""");

  private static final Object VERIFYING = new Object();

  private record Sent(Side.Route route, ApiMessageType api, int version, JsonNode request, String group) {}

  private final Script script;
  private final Findings findings;
  private final Requests requests;
  private final RealKafka nodes;
  private final Side kafka;
  private final Side ours;
  private final Map<String, Integer> versions;
  private final Map<String, Map<String, JsonNode>> memories = new HashMap<>();
  private final Map<String, Sent> parked = new LinkedHashMap<>();
  private final List<String> transcript = new ArrayList<>();

  Run(Script script, RealKafka kafka, Cluster ours, Requests requests, Findings findings) {
    this.script = script;
    this.requests = requests;
    this.findings = findings;
    nodes = kafka;
    this.kafka = new Side(kafka, script.prefix(), script.setup());
    this.ours = new Side(ours, script.prefix(), script.setup());
    versions = findings.newestVersions();
  }

  void play() {
    try (kafka; ours) {
      for (String step : script.steps()) perform(step);
      for (Sent sent : List.copyOf(parked.values())) check(sent, poll(kafka, sent), poll(ours, sent), "parked");
    } catch (Exception error) {
      findings.fail(script, transcript, error instanceof Mismatch ? error.getMessage() : error.toString());
    }
  }

  private void perform(String step) throws Exception {
    Matcher parts = STEP.matcher(step);
    if (!parts.matches()) throw new IllegalArgumentException("cannot read the step " + step);
    String client = parts.group(1) == null ? "a" : parts.group(1);
    String rest = parts.group(3);
    String expected = script.random() ? null : parts.group(4) == null ? "NONE" : parts.group(4);
    if (script.random() && parked.containsKey(client) && !parts.group(2).equals("move")) return;
    transcript.add(step);
    switch (parts.group(2)) {
      case "versions" -> Script.parse(rest).properties().forEach(pin -> versions.put(pin.getKey(), pin.getValue().asInt()));
      case "set" -> Script.parse(rest).properties().forEach(value -> memory(client).put("$" + value.getKey(), value.getValue()));
      case "reply" -> collect(parked.get(client), expected);
      case "waits" -> check(parked.get(client), poll(kafka, parked.get(client)), poll(ours, parked.get(client)), "parked");
      case "until" -> await(client, rest);
      case "scram" -> logIn(prepare(client, "SaslAuthenticate", ""), Script.parse(rest), expected);
      case "stop" -> { for (Side side : List.of(kafka, ours)) side.stop(Integer.parseInt(rest)); }
      case "start" -> { for (Side side : List.of(kafka, ours)) side.start(Integer.parseInt(rest)); }
      case "move" -> move(coordinatorNamed(rest));
      case "restart" -> restart(coordinatorNamed(rest));
      case "advance" -> { for (Side side : List.of(kafka, ours)) side.cluster.advance(Duration.ofHours(hoursIn(rest))); }
      default -> exchange(prepare(client, parts.group(2), rest), expected);
    }
  }

  private Coordinator coordinatorNamed(String name) {
    return script.coordinator(switch (name) {
      case "coordinator" -> Coordinator.Kind.GROUP;
      case "transaction coordinator" -> Coordinator.Kind.TRANSACTION;
      default -> throw new IllegalArgumentException("there is no " + name);
    });
  }

  private static long hoursIn(String time) {
    Matcher parts = Pattern.compile("(\\d+) (hour|day)s?").matcher(time);
    if (!parts.matches()) throw new IllegalArgumentException("cannot read the time " + time);
    return Long.parseLong(parts.group(1)) * (parts.group(2).equals("day") ? 24 : 1);
  }

  private void move(Coordinator coordinator) throws Exception {
    int next = nodes.nodeOf(coordinator) % nodes.nodes() + 1;
    for (Side side : List.of(kafka, ours)) side.move(coordinator, next);
    if (script.random()) collectAnswered();
  }

  /** Whether Kafka answers a parked request before it closes the connection is a race, so those are dropped. */
  private void restart(Coordinator coordinator) throws Exception {
    int node = nodes.nodeOf(coordinator);
    parked.values().removeIf(sent -> sent.route().node() == node);
    for (Side side : List.of(kafka, ours)) side.restart(coordinator, node);
  }

  private Sent prepare(String client, String template, String fields) {
    Map<String, JsonNode> variables = new HashMap<>(memory(client));
    JsonNode request = requests.make(template, Script.parse(fields), variables);
    ApiMessageType api = Messages.api(template.split("\\.")[0]);
    String group = variables.get("$group").asText();
    int node = 1;
    if (api.name.matches(".*Group.*|Heartbeat|.*OffsetCommit|OffsetFetch|OffsetDelete")) {
      node = nodes.nodeOf(new Coordinator(Coordinator.Kind.GROUP, kafka.masks.realName(group)));
    } else if (api.name.matches(".*Txn|.*Transactions|InitProducerId")) {
      String id = kafka.masks.realName(variables.get("$transaction").asText());
      node = nodes.nodeOf(new Coordinator(Coordinator.Kind.TRANSACTION, id));
    }
    JsonNode chosen = variables.get("$node");
    node = chosen.asText().equals("other") ? node % kafka.cluster.nodes() + 1 : chosen.asInt(node);
    JsonNode version = variables.get("$version");
    if (version.isNull() && !versions.containsKey(api.name)) throw new IllegalArgumentException(api.name + " is not served");
    return new Sent(new Side.Route(client, node), api, version.isNull() ? versions.get(api.name) : version.asInt(), request, group);
  }

  private void exchange(Sent sent, String expected) throws Exception {
    // Kafka verifies transactional writes in batches, and words every error for a batch's first version.
    boolean verified = sent.api().name.matches("Produce|TxnOffsetCommit") && sent.request().hasNonNull("transactionalId");
    synchronized (verified ? VERIFYING : this) {
      sendAndCompare(sent, expected);
    }
  }

  private void sendAndCompare(Sent sent, String expected) throws Exception {
    for (Side side : List.of(kafka, ours)) side.send(sent.route(), sent.api(), sent.version(), sent.request());
    findings.count(script, sent.api(), sent.version());
    if (sent.request().path("acks").asInt(-1) == 0) {
      check(sent, kafka.receiveNothing(sent.route()), ours.receiveNothing(sent.route()), expected);
    } else if ("parked".equals(expected)) {
      check(sent, poll(kafka, sent), poll(ours, sent), expected);
    } else if (script.random() && sent.api().name.matches("JoinGroup|SyncGroup")) {
      parked.put(sent.route().client(), sent);
    } else {
      collect(sent, expected);
    }
    if (script.random()) collectAnswered();
  }

  /**
   * A random script does not say which requests park. Kafka must answer those that we have answered,
   * and must so far have left the others waiting.
   */
  private void collectAnswered() throws Exception {
    for (Sent sent : List.copyOf(parked.values())) {
      JsonNode our = poll(ours, sent);
      check(sent, our == Connection.PARKED ? poll(kafka, sent) : kafka.receive(sent.route()), our, null);
    }
  }

  private void collect(Sent sent, String expected) throws Exception {
    JsonNode theirs = kafka.receive(sent.route());
    JsonNode our = ours.receive(sent.route());
    kafka.settle(sent.route(), sent.api(), sent.request());
    // While an id is handed out, it takes a timer of zero length to empty Kafka's group.
    if (sent.api() == ApiMessageType.LEAVE_GROUP && ours.isEmpty(sent.route(), sent.group())) {
      Waiting.until("Kafka's group is empty too", () -> kafka.isEmpty(sent.route(), sent.group()));
    }
    check(sent, theirs, our, expected);
  }

  private void logIn(Sent sent, JsonNode login, String expected) throws Exception {
    check(sent, Scram.logIn(kafka, sent.route(), sent.version(), login), Scram.logIn(ours, sent.route(), sent.version(), login), expected);
  }

  private static JsonNode poll(Side side, Sent sent) throws Exception {
    return side.receiveIfAnswered(sent.route(), sent.group());
  }

  /** `until FIELD is VALUE in REQUEST` asks each cluster until it says so, then compares once. */
  private void await(String client, String condition) throws Exception {
    Matcher parts = Pattern.compile("(\\w+) is (\\S+) in ([\\w.]+) ?(.*)").matcher(condition);
    if (!parts.matches()) throw new IllegalArgumentException("cannot read the condition " + condition);
    Sent sent = prepare(client, parts.group(3), parts.group(4));
    for (Side side : List.of(kafka, ours)) {
      Waiting.until(side.cluster.name() + " says that " + condition, () -> {
        side.send(sent.route(), sent.api(), sent.version(), sent.request());
        return Replies.holders(side.receive(sent.route()), parts.group(1), new ArrayList<>()).stream()
            .anyMatch(holder -> Replies.plain(parts.group(1), holder.get(parts.group(1))).equals(parts.group(2)));
      });
      side.cluster.awaitMetadata();
    }
    exchange(sent, null);
  }

  private void check(Sent sent, JsonNode theirs, JsonNode our, String expected) throws Mismatch {
    String client = sent.route().client();
    Set<String> errors = Replies.errors(theirs);
    String outcome = errors.isEmpty() ? "NONE" : String.join("+", errors);
    transcript.add("    %s v%d to %s: %s".formatted(sent.api().name, sent.version(), client, outcome));
    if (theirs == Connection.PARKED) parked.put(client, sent);
    else parked.remove(client);
    remember(memory(client), sent, theirs);

    List<String> problems = findings.unexplained(script, sent.api(), errors, Replies.compare(theirs, our));
    if (expected != null && !List.of(expected.split(" or ")).contains(outcome)) {
      problems.add(0, "the case expects " + expected + ", but Kafka says " + outcome);
    }
    if (!problems.isEmpty()) throw new Mismatch(String.join("\n", problems) + "\n  Kafka: " + theirs + "\n  ours:  " + our);
  }

  /** What a client would keep from a reply for its next requests. */
  private static void remember(Map<String, JsonNode> memory, Sent sent, JsonNode reply) {
    boolean accepted = reply.path("errorCode").asInt(-1) == 0;
    switch (sent.api()) {
      case JOIN_GROUP -> {
        if (accepted || Replies.errors(reply).contains("MEMBER_ID_REQUIRED")) memory.put("$member", reply.get("memberId"));
        if (accepted) memory.put("$generation", reply.get("generationId"));
      }
      case CONSUMER_GROUP_HEARTBEAT -> {
        if (!accepted) return;
        memory.put("$member", reply.get("memberId"));
        memory.put("$generation", reply.get("memberEpoch"));
        if (reply.hasNonNull("assignment")) memory.put("$assigned", reply.get("assignment").get("topicPartitions"));
      }
      case SHARE_GROUP_HEARTBEAT -> {
        if (accepted) memory.put("$generation", reply.get("memberEpoch"));
      }
      case SHARE_FETCH, SHARE_ACKNOWLEDGE -> {
        if (accepted) memory.put("$session", Messages.JSON.numberNode(sent.request().get("shareSessionEpoch").asInt() + 1));
      }
      case INIT_PRODUCER_ID, END_TXN -> {
        if (!accepted || !reply.get("producerId").isTextual()) return;
        memory.put("$producer", reply.get("producerId"));
        memory.put("$epoch", reply.get("producerEpoch"));
      }
      default -> { }
    }
  }

  private Map<String, JsonNode> memory(String client) {
    return memories.computeIfAbsent(client, name -> {
      Map<String, JsonNode> memory = new HashMap<>(Map.of("$client", Messages.JSON.textNode(name)));
      FIRST_VALUES.properties().forEach(value -> memory.put(value.getKey(), value.getValue()));
      return memory;
    });
  }

  private static final class Mismatch extends Exception {
    Mismatch(String message) {
      super(message);
    }
  }
}
