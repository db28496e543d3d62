import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a whole request from its template in requests.yaml and the few fields that a step gives. */
final class Requests {
  /** Record times count from yesterday: too young for retention, too old to be taken for "now". */
  private static final long FIRST_TIME = (System.currentTimeMillis() / 1_000_000 - 86) * 1_000_000;
  private static final Pattern TIME = Pattern.compile("T(\\d+)");
  private static final Pattern REPEAT = Pattern.compile("(.)\\*(\\d+)");

  private final JsonNode templates;

  Requests() throws IOException {
    templates = Script.YAML.readTree(Oracle.HOME.resolve("requests.yaml").toFile());
  }

  /** `name` is an API, or API.form for a template that builds on the API's own. */
  JsonNode make(String name, ObjectNode given, Map<String, JsonNode> variables) {
    JsonNode request = templates.required(name.split("\\.")[0]).deepCopy();
    if (name.contains(".")) override(request, templates.required(name), variables);
    override(request, given, variables);
    return resolve(request, variables);
  }

  private static void override(JsonNode request, JsonNode given, Map<String, JsonNode> variables) {
    for (var field : given.properties()) {
      if (variables.containsKey("$" + field.getKey())) {
        variables.put("$" + field.getKey(), resolve(field.getValue(), variables));
      } else if (!replace(request, field.getKey(), field.getValue())) {
        throw new IllegalArgumentException("the request's template has no field " + field.getKey());
      }
    }
  }

  /** Sets the field wherever it is, so that one step serves both the old and the new layout. */
  private static boolean replace(JsonNode node, String name, JsonNode value) {
    if (node.has(name)) ((ObjectNode) node).set(name, merged(node.get(name), value));
    boolean found = node.has(name);
    for (JsonNode child : node) {
      if (child != node.get(name)) found |= replace(child, name, value);
    }
    return found;
  }

  /** Each entry of a list takes what it leaves out from the template's entry. */
  private static JsonNode merged(JsonNode template, JsonNode value) {
    if (template.isArray() && value.isArray()) {
      ArrayNode list = Messages.JSON.arrayNode();
      for (JsonNode entry : value) list.add(merged(template.path(0), entry));
      return list;
    }
    if (!template.isObject() || !value.isObject()) return value.deepCopy();
    ObjectNode object = template.deepCopy();
    for (var field : value.properties()) {
      object.set(field.getKey(), merged(template.path(field.getKey()), field.getValue()));
    }
    return object;
  }

  private static JsonNode resolve(JsonNode node, Map<String, JsonNode> variables) {
    if (node.isArray()) {
      ArrayNode list = Messages.JSON.arrayNode();
      for (JsonNode entry : node) list.add(resolve(entry, variables));
      return list;
    }
    if (node.isObject()) {
      ObjectNode object = Messages.JSON.objectNode();
      for (var field : node.properties()) object.set(field.getKey(), resolve(field.getValue(), variables));
      if (object.path("topicId").asText().equals("auto")) {
        object.put("topicId", object.get(object.has("topic") ? "topic" : "name").asText() + "/id");
      }
      return object;
    }
    if (!node.isTextual()) return node;
    Matcher time = TIME.matcher(node.asText());
    if (time.matches()) return Messages.JSON.numberNode(FIRST_TIME + Long.parseLong(time.group(1)));
    Matcher repeat = REPEAT.matcher(node.asText());
    if (repeat.matches()) return Messages.JSON.textNode(repeat.group(1).repeat(Integer.parseInt(repeat.group(2))));
    return variables.getOrDefault(node.asText(), node);
  }
}
