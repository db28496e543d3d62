package plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import minibroker.Cluster;
import minibroker.ProgramException;
import minibroker.Setup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  final Properties before = (Properties) System.getProperties().clone();
  @TempDir Path folder;

  @AfterEach
  void restore() {
    System.setProperties(before);
  }

  static void assertRefusedInOneLine(String... words) {
    assertThatThrownBy(() -> Cluster.launch(new Setup()))
        .isInstanceOf(ProgramException.class)
        .hasMessageContainingAll(words)
        .hasMessageNotContaining("\n");
  }

  void useScript(String script) throws Exception {
    Path file = Files.writeString(folder.resolve("program"), "#!/bin/sh\n" + script);
    assertThat(file.toFile().setExecutable(true)).isTrue();
    System.setProperty("mini-broker.program", file.toString());
  }

  @Test
  void aMissingProgram() {
    System.setProperty("mini-broker.program", folder.resolve("nothing").toString());
    assertRefusedInOneLine("nothing is not a program", "Correct mini-broker.program");
  }

  @Test
  void anotherProgram() throws Exception {
    useScript("echo 'usage: something'; echo else; exit 1");
    assertRefusedInOneLine("is not mini-broker", "usage: something", "unset it");
  }

  @Test
  void anotherVersion() throws Exception {
    useScript("echo mini-broker 0.0.1");
    assertRefusedInOneLine("says \"mini-broker 0.0.1\"", "unset it");
  }

  @Test
  void anotherPlatform() {
    System.setProperty("mini-broker.program", "");
    System.setProperty("os.name", "Mac OS X");
    assertRefusedInOneLine("no mini-broker for mac os x", "MINI_BROKER_PROGRAM");
    System.setProperty("os.name", "Windows 11");
    assertRefusedInOneLine("WSL");
  }

  /** A JVM that holds a cluster and a process until it is killed. */
  static final class Holder {
    public static void main(String[] arguments) throws Exception {
      Cluster.launch(new Setup()).spawnProcess("sleeper", List.of("sleep", "600"));
      System.out.println("ready");
      System.in.read();
    }
  }

  @Test
  void nothingOutlivesAKilledJvm() throws Exception {
    // It needs no more than the fixture's one dependency.
    String classPath =
        Stream.of(Holder.class, Cluster.class, com.grack.nanojson.JsonObject.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation().getPath())
            .collect(Collectors.joining(File.pathSeparator));
    Process jvm =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-Djava.io.tmpdir=" + folder,
                "-Dmini-broker.program=" + System.getProperty("mini-broker.program", ""),
                "-cp",
                classPath,
                Holder.class.getName())
            .redirectErrorStream(true)
            .start();
    List<ProcessHandle> children;
    try {
      assertThat(jvm.inputReader().readLine()).isEqualTo("ready");
      children = jvm.descendants().toList();
    } finally {
      jvm.destroyForcibly();
    }
    assertThat(children).hasSizeGreaterThanOrEqualTo(2);
    for (ProcessHandle child : children) {
      child.onExit().get(60, TimeUnit.SECONDS);
    }
  }
}
