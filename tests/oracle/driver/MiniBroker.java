import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** `mini-broker serve` on free ports. */
final class MiniBroker implements Cluster, AutoCloseable {
  private final Process process;
  private final String control;
  private final List<Integer> ports = new ArrayList<>();

  MiniBroker(Path program, int nodes, Map<String, String> settings, List<String> options, Path log)
      throws IOException {
    var command = new ArrayList<>(List.of(program.toString(), "serve", "--port", "0", "--clock", "real",
                                          "--brokers", Integer.toString(nodes)));
    settings.forEach((name, value) -> command.addAll(List.of("--config", name + "=" + value)));
    command.addAll(options);
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    String line = process.inputReader().readLine();
    if (line == null) throw new IOException("mini-broker did not start; see " + log);
    JsonNode addresses = new ObjectMapper().readTree(line);
    control = addresses.get("control").asText();
    for (String address : addresses.get("bootstrap").asText().split(",")) {
      ports.add(Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)));
    }
  }

  @Override
  public String name() {
    return "mini-broker";
  }

  @Override
  public int nodes() {
    return ports.size();
  }

  @Override
  public int port(int node) {
    return ports.get(node - 1);
  }

  @Override
  public void stop(int node) throws IOException {
    perform(Map.of("do", "stop_node", "node", node));
  }

  @Override
  public void start(int node) throws IOException {
    perform(Map.of("do", "start_node", "node", node));
  }

  @Override
  public void move(Coordinator coordinator, int node) throws IOException {
    perform(coordinator.kind() == Coordinator.Kind.GROUP
        ? Map.of("do", "move_coordinator", "group", coordinator.key(), "to", node)
        : Map.of("do", "move_transaction_coordinator", "transactional_id", coordinator.key(), "to", node));
  }

  /** Any node can take over. */
  @Override
  public void replicate(Coordinator coordinator) {}

  @Override
  public void advance(Duration time) throws IOException {
    perform(Map.of("do", "advance", "ms", time.toMillis()));
  }

  /** All nodes share one state, which has changed by the time that a reply is sent. */
  @Override
  public void awaitMetadata() {}

  @Override
  public void close() throws IOException {
    if (!process.isAlive()) throw new IOException("mini-broker exited with " + process.exitValue());
    process.destroyForcibly();
  }

  private void perform(Map<String, Object> action) throws IOException {
    var http = (HttpURLConnection) new URL(control + "/v1/actions").openConnection(Proxy.NO_PROXY);
    http.setDoOutput(true);
    http.setRequestProperty("Content-Type", "application/json");
    http.getOutputStream().write(new ObjectMapper().writeValueAsBytes(action));
    http.getInputStream().close();
  }
}
