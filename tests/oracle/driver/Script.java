import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One run of a case: a case that names versions or values becomes one script for each.
 * README.md describes the language. A random script has no expectations.
 */
record Script(String name, String variant, String setup, List<String> steps, boolean random) {
  static final ObjectMapper YAML = new ObjectMapper(new YAMLFactory());
  private static final Map<String, ObjectNode> PARSED = new ConcurrentHashMap<>();

  /** Reads `name: value, ...`. The result is shared, so copy it before changing it. */
  static ObjectNode parse(String fields) {
    return PARSED.computeIfAbsent(fields, text -> {
      try {
        return (ObjectNode) YAML.readTree("{" + text + "}");
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    });
  }

  String title() {
    return variant.isEmpty() ? name : name + " [" + variant + "]";
  }

  /** Scripts that run at the same time must not disturb each other, so they run in this order. */
  enum Phase {
    TOGETHER,
    /** These run together if their coordinators have different partitions. */
    MOVES_COORDINATORS,
    /** These stop a node or advance the clock. */
    ALONE
  }

  Phase phase() {
    if (steps.stream().anyMatch(step -> step.matches("(stop|restart|advance) .*"))) return Phase.ALONE;
    return steps.stream().anyMatch(step -> step.startsWith("move ")) ? Phase.MOVES_COORDINATORS : Phase.TOGETHER;
  }

  /** Of its topics, groups and transactions. It decides the coordinators, so it depends on nothing but the title. */
  String prefix() {
    return "s" + Integer.toUnsignedString(title().hashCode()) + "-";
  }

  /** That of its own group or transaction. */
  Coordinator coordinator(Coordinator.Kind kind) {
    return new Coordinator(kind, prefix() + (kind == Coordinator.Kind.GROUP ? "g" : "x"));
  }

  /** `versions` gives those of an API that mini-broker serves. */
  static List<Script> read(Path file, Function<String, List<Integer>> versions) throws IOException {
    String area = file.getFileName().toString().replace(".txt", "");
    Map<String, List<String>> shared = new HashMap<>(Map.of("nothing", List.of()));
    List<Script> scripts = new ArrayList<>();
    List<String> prelude = List.of();
    String setup = "one";
    for (List<String> block : blocks(file)) {
      String[] head = block.get(0).split(" ", 2);
      List<String> body = new ArrayList<>();
      for (String step : block.subList(1, block.size())) {
        body.addAll(step.startsWith("do ") ? named(shared, step.substring(3)) : List.of(step));
      }
      switch (head[0]) {
        case "steps" -> shared.put(head[1], body);
        case "given" -> prelude = named(shared, head[1]);
        case "setup" -> {
          if (!List.of("one", "three", "login", "acls").contains(head[1])) throw new IOException(file + ": there is no setup " + head[1]);
          setup = head[1];
        }
        case "case" -> scripts.addAll(family(area + ": " + head[1], setup, prelude, body, versions));
        default -> throw new IOException(file + ": cannot read \"" + block.get(0) + "\"");
      }
    }
    return scripts;
  }

  private static List<String> named(Map<String, List<String>> shared, String name) throws IOException {
    if (!shared.containsKey(name)) throw new IOException("there are no steps called " + name);
    return shared.get(name);
  }

  /** Each block is an unindented line with the steps below it. A deeper line continues a step. */
  private static List<List<String>> blocks(Path file) throws IOException {
    List<List<String>> blocks = new ArrayList<>();
    for (String line : Files.readString(file).replaceAll("\n {4,}", " ").split("\n")) {
      if (line.isBlank() || line.strip().startsWith("#")) continue;
      if (!line.startsWith(" ")) blocks.add(new ArrayList<>());
      blocks.get(blocks.size() - 1).add(line.strip());
    }
    return blocks;
  }

  private static List<Script> family(String heading, String setup, List<String> prelude, List<String> steps,
                                     Function<String, List<Integer>> versions) {
    String[] parts = heading.split(" \\| ");
    if (parts.length == 1) return List.of(scripted(heading, "", setup, prelude, steps));
    List<Script> family = new ArrayList<>();
    String[] words = parts[1].split(" ");
    if (words[0].equals("each")) {
      for (String value : List.of(words).subList(1, words.length)) {
        List<String> filled = steps.stream().map(step -> step.replace("$each", value)).toList();
        family.add(scripted(parts[0], value, setup, prelude, filled));
      }
      return family;
    }
    String[] range = (words.length > 1 ? words[1] : "0+").replace("+", "-999").split("-");
    for (int version : versions.apply(words[0])) {
      if (version < Integer.parseInt(range[0]) || version > Integer.parseInt(range[range.length - 1])) continue;
      List<String> pinned = new ArrayList<>(List.of("versions " + words[0] + ": " + version));
      pinned.addAll(steps);
      family.add(scripted(parts[0], "v" + version, setup, prelude, pinned));
    }
    // With no version to run in, the case fails by itself on this step.
    return family.isEmpty() ? List.of(scripted(parts[0], "", setup, List.of(), List.of("no such version: " + parts[1]))) : family;
  }

  private static Script scripted(String name, String variant, String setup, List<String> prelude, List<String> steps) {
    return new Script(name, variant, setup, Stream.concat(prelude.stream(), steps.stream()).toList(), false);
  }
}
