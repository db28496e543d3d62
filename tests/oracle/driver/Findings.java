import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.utils.AppInfoParser;

/** What the scripts have shown: coverage, known differences that occurred, and failures. */
final class Findings {
  private static final int FAILURES_SHOWN = 10;

  private final JsonNode known;
  private final JsonNode required;
  private final Set<JsonNode> occurred = new HashSet<>();
  private final Map<ApiMessageType, JsonNode> advertised = new TreeMap<>();
  private final Map<ApiMessageType, Set<Integer>> exercised = new HashMap<>();
  private final Map<ApiMessageType, Set<String>> errors = new HashMap<>();
  private final PrintWriter log;
  private final Path logFile;
  private int scriptedRequests;
  private int randomRequests;
  private int failures;

  Findings(JsonNode apiVersions, Path logFile) throws IOException {
    for (JsonNode api : apiVersions.get("apiKeys")) {
      advertised.put(ApiMessageType.fromApiKey(api.get("apiKey").shortValue()), api);
    }
    known = Script.YAML.readTree(Oracle.HOME.resolve("differences.yaml").toFile());
    required = Script.YAML.readTree(Oracle.HOME.resolve("required.yaml").toFile());
    this.logFile = logFile;
    log = new PrintWriter(logFile.toFile());
  }

  /** The versions that mini-broker offers and Kafka's codec has. */
  List<Integer> served(String name) {
    ApiMessageType api = Messages.api(name);
    if (!advertised.containsKey(api)) return List.of();
    return offered(api).stream().filter(version -> version >= api.lowestSupportedVersion()).toList();
  }

  Map<String, Integer> newestVersions() {
    Map<String, Integer> newest = new HashMap<>();
    advertised.forEach((api, range) -> newest.put(api.name, range.get("maxVersion").asInt()));
    return newest;
  }

  synchronized void count(Script script, ApiMessageType api, int version) {
    exercised.computeIfAbsent(api, unused -> new HashSet<>()).add(version);
    if (script.random()) ++randomRequests;
    else ++scriptedRequests;
  }

  synchronized List<String> unexplained(Script script, ApiMessageType api, Set<String> kafkaErrors,
                                        List<Replies.Difference> differences) {
    if (!script.random() && differences.stream().noneMatch(found -> found.path().endsWith("rrorCode"))) {
      errors.computeIfAbsent(api, unused -> new TreeSet<>()).addAll(kafkaErrors);
    }
    List<String> left = new ArrayList<>();
    for (Replies.Difference found : differences) {
      Map<String, String> facts = Map.of("case", script.name(), "api", api.name, "path", found.path(),
                                         "kafka", found.kafka(), "ours", found.ours());
      patterns().stream().filter(pattern -> matches(pattern, facts)).findFirst().ifPresentOrElse(
          occurred::add,
          () -> left.add("%s %s: Kafka %s, ours %s".formatted(api.name, found.path(), found.kafka(), found.ours())));
    }
    return left;
  }

  synchronized void fail(Script script, List<String> transcript, String problem) {
    fail(script.title() + "\n  " + String.join("\n  ", transcript) + "\n" + problem);
  }

  synchronized void fail(String problem) {
    log.println("FAILED " + problem + "\n");
    log.flush();
    if (++failures <= FAILURES_SHOWN) System.err.println("FAILED " + problem + "\n");
  }

  /** These checks hold only for a run of everything. */
  void checkCompleteness(List<Script> scripts) {
    for (ApiMessageType api : advertised.keySet()) {
      List<Integer> missed = new ArrayList<>(offered(api));
      missed.removeAll(exercised.getOrDefault(api, Set.of()));
      if (!missed.isEmpty()) fail("no script sent " + api.name + " in versions " + missed);
    }
    for (JsonNode pattern : patterns()) {
      if (!occurred.contains(pattern)) fail("a listed difference no longer occurs: " + pattern);
    }
    for (var wanted : required.required("errors").properties()) {
      Set<String> seen = errors.getOrDefault(Messages.api(wanted.getKey()), Set.of());
      for (JsonNode error : wanted.getValue()) {
        if (!seen.contains(error.asText())) fail("no case drew " + error + " from " + wanted.getKey());
      }
    }
    if (cases(scripts) < required.required("cases").asInt()) fail("there are only " + cases(scripts) + " cases");
    if (randomRequests < required.required("random_requests").asInt()) {
      fail("only " + randomRequests + " random requests were sent");
    }
  }

  boolean passed() {
    System.err.printf("oracle: %d scripted and %d random requests, %d failures%s%n", scriptedRequests,
                      randomRequests, failures, failures == 0 ? "" : ", all in " + logFile);
    return failures == 0;
  }

  /** What docs/compatibility.md is made from. */
  ObjectNode summary(List<Script> scripts) {
    ObjectNode summary = Messages.JSON.objectNode()
        .put("kafka", AppInfoParser.getVersion())
        .put("cases", cases(scripts))
        .put("least_random_requests", required.required("random_requests").asInt());
    ArrayNode apis = summary.putArray("apis");
    advertised.forEach((api, range) -> {
      ObjectNode row = apis.addObject().put("key", api.apiKey()).put("name", api.name);
      row.putArray("ours").add(range.get("minVersion")).add(range.get("maxVersion"));
      row.putArray("kafka").add(api.lowestSupportedVersion()).add(api.highestSupportedVersion(false));
      ArrayNode names = row.putArray("errors");
      errors.getOrDefault(api, Set.of()).stream().filter(name -> name.matches("[A-Z_]+")).forEach(names::add);
    });
    return summary.set("differences", known);
  }

  private static long cases(List<Script> scripts) {
    return scripts.stream().filter(script -> !script.random()).map(Script::name).distinct().count();
  }

  private List<Integer> offered(ApiMessageType api) {
    JsonNode range = advertised.get(api);
    return IntStream.rangeClosed(range.get("minVersion").asInt(), range.get("maxVersion").asInt()).boxed().toList();
  }

  private List<JsonNode> patterns() {
    return known.valueStream().flatMap(entry -> entry.required("patterns").valueStream()).toList();
  }

  private static boolean matches(JsonNode pattern, Map<String, String> facts) {
    return pattern.propertyStream().allMatch(part -> facts.get(part.getKey()).matches(part.getValue().asText()));
  }
}
