import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;

/** Compares replies field by field. */
final class Replies {
  record Difference(String path, String kafka, String ours) {}

  /** Kafka fills most lists from hash tables, so entries are paired by the first of these fields. */
  private static final List<String> KEYS = List.of(
      "memberId", "groupId", "transactionalId", "key", "name", "topic", "topicName", "resourceName", "topicId",
      "partitionIndex", "partitionId", "partition", "index", "apiKey", "nodeId", "brokerId", "producerId",
      "user", "mechanism", "entityType");
  /** ACLs, and the resources that hold them, are paired by all of these. */
  private static final List<String> ACL_KEYS = List.of(
      "resourceType", "resourceName", "patternType", "principal", "host", "operation", "permissionType");
  /** Lists of plain values whose order means nothing. That of replicas does. */
  private static final Set<String> SETS = Set.of(
      "partitions", "isrNodes", "subscribedTopicNames", "mechanisms", "unknownStateFilters");
  /** Lists of entries whose order matters. */
  private static final Set<String> SEQUENCES = Set.of("records", "synonyms", "recordErrors");

  /** The names of the error codes anywhere in a reply, or what stood in for the reply. */
  static Set<String> errors(JsonNode reply) {
    Set<String> names = new TreeSet<>();
    if (reply.isTextual()) names.add(reply.asText());
    for (String field : List.of("errorCode", "partitionErrorCode", "acknowledgeErrorCode")) {
      for (JsonNode holder : holders(reply, field, new ArrayList<>())) {
        if (holder.get(field).asInt() != 0) names.add(show(field, holder.get(field)));
      }
    }
    return names;
  }

  static List<JsonNode> holders(JsonNode node, String field, List<JsonNode> found) {
    if (node.has(field)) found.add(node);
    for (JsonNode child : node) holders(child, field, found);
    return found;
  }

  /** A value as a script writes it, with a set in ascending order. */
  static String plain(String field, JsonNode value) {
    return (SETS.contains(field) ? sorted(value) : value).toString().replaceAll("[\" ]", "");
  }

  static List<Difference> compare(JsonNode kafka, JsonNode ours) {
    List<Difference> found = new ArrayList<>();
    compare("", "", kafka, ours, found);
    return found;
  }

  private static void compare(String path, String field, JsonNode kafka, JsonNode ours, List<Difference> found) {
    if (kafka != null && kafka.equals(ours)) return;
    boolean alike = kafka != null && ours != null && kafka.getNodeType() == ours.getNodeType();
    if (alike && kafka.isObject()) {
      for (var entry : kafka.properties()) {
        String name = entry.getKey();
        compare(path.isEmpty() ? name : path + "." + name, name, entry.getValue(), ours.get(name), found);
      }
    } else if (alike && (kafka.path(0).isObject() || ours.path(0).isObject())) {
      Map<String, JsonNode> left = keyed(field, kafka);
      Map<String, JsonNode> right = keyed(field, ours);
      Set<String> keys = new LinkedHashSet<>(left.keySet());
      keys.addAll(right.keySet());
      for (String key : keys) compare(path + "[" + key + "]", field, left.get(key), right.get(key), found);
    } else if (!(alike && kafka.isArray() && SETS.contains(field) && sorted(kafka).equals(sorted(ours)))) {
      found.add(new Difference(path.isEmpty() ? "reply" : path, show(field, kafka), show(field, ours)));
    }
  }

  private static Map<String, JsonNode> keyed(String field, JsonNode list) {
    Map<String, JsonNode> entries = new LinkedHashMap<>();
    for (JsonNode entry : list) {
      String key = SEQUENCES.contains(field) ? "" : keyOf(entry);
      if (key.isEmpty()) key = Integer.toString(entries.size());
      while (entries.containsKey(key)) key += "'";
      entries.put(key, entry);
    }
    return entries;
  }

  private static String keyOf(JsonNode entry) {
    if (entry.has("entity")) return sorted(entry.get("entity")).toString();
    if (entry.has("patternType") || entry.has("principal")) {
      return String.join(" ", ACL_KEYS.stream().map(field -> entry.path(field).asText()).toList());
    }
    for (String field : KEYS) {
      if (entry.hasNonNull(field) && !entry.get(field).asText().isEmpty()) return entry.get(field).asText();
    }
    return "";
  }

  private static List<String> sorted(JsonNode list) {
    return list.valueStream().map(JsonNode::toString).sorted().toList();
  }

  private static String show(String field, JsonNode value) {
    if (value == null) return "absent";
    if (field.endsWith("rrorCode")) return Errors.forCode(value.shortValue()).name();
    return value.isTextual() && !value.asText().isEmpty() ? value.asText() : value.toString();
  }
}
