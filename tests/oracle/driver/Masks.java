import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;

/**
 * All that is masked: ids, addresses, times and free text. An id gets a stable name, such as a/1 for
 * client a's first member id, so a wrong id in a later reply still shows.
 */
final class Masks {
  private static final Pattern MEMBER_ID = Pattern.compile("(.*)-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern OWN_NAME = Pattern.compile("\\$[a-z](?![a-z]).*");
  private static final long RECENT_MS = 600_000;

  private final Cluster cluster;
  private final String prefix;
  private final Map<JsonNode, JsonNode> nameOf = new HashMap<>();
  private final Map<JsonNode, JsonNode> idOf = new HashMap<>();

  /** The prefix keeps a script's topics, groups and transactions apart from all others. */
  Masks(Cluster cluster, String prefix) {
    this.cluster = cluster;
    this.prefix = prefix;
  }

  String realName(String text) {
    return text.replace("$", prefix);
  }

  /** Puts this cluster's ids and names into a request. */
  JsonNode unmask(String field, JsonNode node) {
    if (node.isArray()) {
      ArrayNode list = Messages.JSON.arrayNode();
      for (JsonNode entry : node) list.add(unmask(field, entry));
      return list;
    }
    if (node.isObject()) {
      ObjectNode object = Messages.JSON.objectNode();
      for (var entry : node.properties()) {
        object.set(realName(entry.getKey()), unmask(entry.getKey(), entry.getValue()));
      }
      return object;
    }
    if (idOf.containsKey(node)) return idOf.get(node);
    if (field.equals("topicId")) {
      Uuid unknown = node.asText().equals("zero") ? Uuid.ZERO_UUID : new Uuid(7, node.hashCode());
      return text(unknown.toString());
    }
    boolean hasName = node.isTextual() && OWN_NAME.matcher(node.asText()).find();
    return hasName ? text(realName(node.asText())) : node;
  }

  JsonNode mask(String client, String field, JsonNode node) {
    if (node.isArray()) {
      ArrayNode list = Messages.JSON.arrayNode();
      for (JsonNode entry : node) {
        if (!isAnotherScripts(entry)) list.add(mask(client, field, entry));
      }
      return list;
    }
    if (node.isObject()) {
      learnTopicId(node);
      ObjectNode object = Messages.JSON.objectNode();
      for (var entry : node.properties()) {
        object.set(entry.getKey(), mask(client, entry.getKey(), entry.getValue()));
      }
      return object;
    }
    return switch (field) {
      case "errorMessage", "acknowledgeErrorMessage", "batchIndexErrorMessage", "documentation" ->
          text(node.isNull() || node.asText().isEmpty() ? "<none>" : "<text>");
      case "clusterId" -> node.isNull() || node.asText().isEmpty() ? node : text("<cluster>");
      case "controllerId" -> node.asInt() >= 1 && node.asInt() <= cluster.nodes() ? text("<a node>") : node;
      case "logDir" -> text(node.asText().startsWith("/") ? "<folder>" : node.asText());
      case "port" -> maskPort(node);
      case "topicId" -> nameOf.getOrDefault(node, node);
      case "producerId" -> node.asLong() < 0 ? node : numbered("producer", node);
      case "memberId", "leader" -> maskMember(client, node);
      case "timestamp", "maxTimestamp", "logAppendTimeMs", "lastTimestamp", "transactionStartTimeMs",
          "lastFetchTimestamp", "lastCaughtUpTimestamp" ->
          Math.abs(node.asLong() - System.currentTimeMillis()) < RECENT_MS ? text("<now>") : node;
      default -> node.isTextual() ? text(node.asText().replace(prefix, "$")) : node;
    };
  }

  private boolean isAnotherScripts(JsonNode entry) {
    for (String field : new String[] {"name", "topic", "groupId", "transactionalId", "user", "resourceName"}) {
      String name = entry.path(field).asText();
      // The first script of a share group makes it.
      if (name.equals("__share_group_state")) return true;
      if (Run.PREFIX.matcher(name).lookingAt() && !name.startsWith(prefix)) return true;
    }
    return false;
  }

  private void learnTopicId(JsonNode entry) {
    JsonNode id = entry.get("topicId");
    String topic = entry.path("name").asText();
    if (id == null || !topic.startsWith(prefix) || nameOf.containsKey(id)) return;
    if (id.asText().equals(Uuid.ZERO_UUID.toString()) || entry.path("errorCode").asInt() != 0) return;
    String name = topic.replace(prefix, "$");
    JsonNode earlier = idOf.get(text(name + "/id"));
    if (earlier != null) bind(earlier, text(name + "/old"));
    bind(id, text(name + "/id"));
  }

  private JsonNode maskPort(JsonNode port) {
    for (int node = 1; node <= cluster.nodes(); ++node) {
      if (cluster.port(node) == port.asInt()) return text("<port of node " + node + ">");
    }
    return port;
  }

  private JsonNode maskMember(String client, JsonNode id) {
    Matcher classic = MEMBER_ID.matcher(id.asText());
    if (classic.matches()) return numbered(classic.group(1), id);
    return id.asText().length() == Uuid.ZERO_UUID.toString().length() ? numbered(client, id) : id;
  }

  private JsonNode numbered(String stem, JsonNode id) {
    for (int number = 1; !nameOf.containsKey(id); ++number) {
      JsonNode name = text(stem + "/" + number);
      if (!idOf.containsKey(name)) bind(id, name);
    }
    return nameOf.get(id);
  }

  private void bind(JsonNode id, JsonNode name) {
    nameOf.put(id, name);
    idOf.put(name, id);
  }

  private static JsonNode text(String value) {
    return TextNode.valueOf(value);
  }
}
