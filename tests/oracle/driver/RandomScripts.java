import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import com.fasterxml.jackson.databind.JsonNode;

/** Makes scripts from a seed and the kinds of steps in random.yaml, each in a random version. */
final class RandomScripts {
  /** The innermost `<one|of|these>`. */
  private static final Pattern CHOICE = Pattern.compile("<([^<>]*)>");
  private static final Pattern API = Pattern.compile("(?:\\w+: )?([A-Z]\\w+)\\S*( .*)?");

  private final Random random;
  private final Function<String, List<Integer>> versions;

  RandomScripts(long seed, Function<String, List<Integer>> versions) {
    random = new Random(seed);
    this.versions = versions;
  }

  List<Script> all() throws Exception {
    List<Script> scripts = new ArrayList<>();
    Map<String, JsonNode> themes = new HashMap<>();
    for (JsonNode theme : Script.YAML.readTree(Oracle.HOME.resolve("random.yaml").toFile())) {
      themes.put(theme.get("name").asText(), theme);
      if (theme.has("extends")) {
        JsonNode base = themes.get(theme.get("extends").asText());
        for (String list : List.of("first", "moves")) base.get(list).forEach(theme.withArrayProperty(list)::add);
      }
      for (int number = 1; number <= theme.get("scripts").asInt(); ++number) {
        List<String> steps = new ArrayList<>();
        theme.get("first").forEach(step -> steps.add(chosen(step.asText())));
        while (steps.size() < theme.get("length").asInt()) {
          JsonNode moves = theme.get("moves");
          for (String step : chosen(moves.get(random.nextInt(moves.size())).asText()).split("; ")) {
            steps.add(inSomeVersion(step));
          }
        }
        scripts.add(new Script("random: " + theme.get("name").asText(), Integer.toString(number),
                               theme.path("setup").asText("one"), steps, true));
      }
    }
    return scripts;
  }

  private String chosen(String text) {
    Matcher choice = CHOICE.matcher(text);
    if (!choice.find()) return text;
    String[] options = choice.group(1).split("\\|", -1);
    return chosen(text.substring(0, choice.start()) + options[random.nextInt(options.length)] + text.substring(choice.end()));
  }

  private String inSomeVersion(String step) {
    Matcher parts = API.matcher(step);
    if (!parts.matches() || step.contains("version: ")) return step;
    List<Integer> served = versions.apply(parts.group(1));
    if (served.isEmpty()) return step;
    return step + (parts.group(2) == null ? " " : ", ") + "version: " + served.get(random.nextInt(served.size()));
  }
}
