package minibroker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the explorer prints for each word compiles, and declares the rule that was printed. */
class PrintedRulesTest {
  @Test
  void everySampleComesBack(@TempDir Path folder) throws Exception {
    Path printed = Path.of(System.getProperty("printed"));
    Path source =
        Files.writeString(
            folder.resolve("Pasted.java"),
            "import java.time.*; import java.util.*; import minibroker.*;"
                + " public class Pasted { public static void declare(Cluster kafka) {\n"
                + Files.readString(printed.resolve("printed.java"))
                + "}}");
    String[] options = {"-proc:none", "-encoding", "UTF-8", source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();

    List<JsonObject> declared = new ArrayList<>();
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/v1/rules",
        call -> {
          declared.add(Json.parse(new String(call.getRequestBody().readAllBytes(), UTF_8)));
          call.getResponseHeaders().add("Connection", "close");
          call.sendResponseHeaders(200, 0);
          call.getResponseBody().write(("{\"id\": " + declared.size() + "}").getBytes(UTF_8));
          call.close();
        });
    server.start();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      String url = "http://127.0.0.1:" + server.getAddress().getPort();
      Cluster kafka = new Cluster(null, Json.object("control", url), new Setup());
      loader.loadClass("Pasted").getMethod("declare", Cluster.class).invoke(null, kafka);
    } finally {
      server.stop(0);
    }

    List<JsonObject> wanted =
        Json.objects(Json.parse(Files.readString(printed.resolve("printed.json"))), "rules");
    assertThat(declared).hasSizeGreaterThan(60).hasSameSizeAs(wanted);
    for (int i = 0; i < wanted.size(); i++) {
      declared.get(i).keySet().removeAll(List.of("file", "line"));
      assertThat(uniform(declared.get(i))).isEqualTo(uniform(wanted.get(i)));
    }
  }

  /** Without nulls and empty headers, and with all of a record's bytes in base64. */
  static Object uniform(Object form) {
    if (form instanceof List<?> items) {
      return items.stream().map(PrintedRulesTest::uniform).toList();
    }
    if (!(form instanceof JsonObject object)) {
      return form;
    }
    Map<String, Object> fields = new TreeMap<>();
    object.forEach(
        (name, value) -> {
          if (value instanceof String text && List.of("key", "value").contains(name)) {
            fields.put(name + "_base64", Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
          } else if (value != null && !(name.equals("headers") && List.of().equals(value))) {
            fields.put(name, uniform(value));
          }
        });
    return fields;
  }
}
