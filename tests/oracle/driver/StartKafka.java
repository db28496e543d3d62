import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The program behind start_kafka. */
public final class StartKafka {
  public static void main(String[] arguments) {
    int nodes = 1;
    Map<String, String> settings = new HashMap<>();
    for (String argument : arguments) {
      String[] setting = argument.split("=", 2);
      if (argument.matches("[13]")) {
        nodes = Integer.parseInt(argument);
      } else if (setting.length == 2) {
        settings.put(setting[0], setting[1]);
      } else {
        System.err.println("usage: start_kafka [1|3] [SETTING=VALUE...]");
        System.exit(2);
      }
    }
    try {
      var kafka = new RealKafka(nodes, settings);
      System.out.println(IntStream.rangeClosed(1, nodes).mapToObj(node -> "127.0.0.1:" + kafka.port(node))
          .collect(Collectors.joining(",")));
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }
}
